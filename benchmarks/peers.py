"""The splitters that bertchunker is compared with, all counting with the same WordPiece."""

import semchunk
from chonkie import RecursiveChunker
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core.node_parser import SentenceSplitter
from tokenizers import Tokenizer

from bertchunker.wordpiece import BUILT_IN_FOLDER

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


PEERS = {
    "LangChain": langchain,
    "LlamaIndex": llama_index,
    "semchunk": semchunk_splitter,
    "chonkie": chonkie,
}
