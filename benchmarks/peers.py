"""The splitters that bertchunker is compared with, all counting with the same WordPiece."""

from itertools import accumulate, pairwise

import semchunk
from chonkie import RecursiveChunker
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core.node_parser import SentenceSplitter
from tokenizers import Tokenizer

from bertchunker.text.wordpiece import BUILT_IN_FOLDER

WORDPIECE = Tokenizer.from_file(str(BUILT_IN_FOLDER / "tokenizer.json"))


def tokens(text):
    return WORDPIECE.encode(text, add_special_tokens=False)


def count(text):
    return len(tokens(text))


def langchain(limit, length_function=count):
    return RecursiveCharacterTextSplitter(
        chunk_size=limit, chunk_overlap=0, length_function=length_function
    )


def llama_index(limit, tokenizer=tokens):
    return SentenceSplitter(chunk_size=limit, chunk_overlap=0, tokenizer=tokenizer)


def semchunk_splitter(limit):
    # semchunk memoises by counter. A new function starts it with nothing remembered.
    return semchunk.chunkerify(lambda text: count(text), limit)


def chonkie(limit):
    return RecursiveChunker(WORDPIECE, chunk_size=limit).chunk


def chonkie_spans(limit):
    """Chonkie rewrites some chunks from token ids. Those share the gap between the exact ones."""

    def split(text):
        spans, rewritten, end = [], [], 0
        for piece in [*(chunk.text for chunk in chonkie(limit)(text)), None]:
            reach = end + 2 * sum(rewritten) + len(piece or "") + 4096
            start = len(text) if piece is None else text.find(piece, end, reach)
            if start < 0:
                rewritten.append(len(piece))
                continue
            edges = [end + (start - end) * at // sum(rewritten) for at in accumulate(rewritten)]
            spans += pairwise([end, *edges])
            end, rewritten = start + len(piece or ""), []
            spans.append((start, end))
        return spans

    return split


PEERS = {
    "LangChain": langchain,
    "LlamaIndex": llama_index,
    "semchunk": semchunk_splitter,
    "chonkie": chonkie,
}
