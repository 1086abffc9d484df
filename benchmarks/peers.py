"""The splitters that bertchunker is compared with, each counting with our vocabulary."""

from itertools import accumulate, pairwise

import semchunk
import tokie
from chonkie import Model2VecEmbeddings, RecursiveChunker, SemanticChunker
from langchain_text_splitters import RecursiveCharacterTextSplitter
from tokenizers import Tokenizer

from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.text.wordpiece import BUILT_IN_FOLDER
from timing import CACHE

WORDPIECE_FILE = str(BUILT_IN_FOLDER / "tokenizer.json")
WORDPIECE = Tokenizer.from_file(WORDPIECE_FILE)
POTION = "minishlab/potion-base-32M"  # the default of chonkie's semantic chunker
STATIC_WIDTH = 256


def tokens(text):
    return WORDPIECE.encode(text, add_special_tokens=False)


def count(text):
    return len(tokens(text))


def langchain(limit, length_function=count):
    return RecursiveCharacterTextSplitter(
        chunk_size=limit, chunk_overlap=0, length_function=length_function
    )


def llama_index(limit, tokenizer=tokens):
    from llama_index.core.node_parser import SentenceSplitter

    return SentenceSplitter(chunk_size=limit, chunk_overlap=0, tokenizer=tokenizer)


def semchunk_splitter(limit, counter=count):
    # semchunk memoises by counter. A new function starts it with nothing remembered.
    return semchunk.chunkerify(lambda text: counter(text), limit)


def fastest_tokenizer(file=WORDPIECE_FILE):
    """Return what chonkie counts with when it is given a tokenizer's name."""
    return tokie.Tokenizer.from_json(file)


def chonkie(limit, tokenizer=WORDPIECE):
    return RecursiveChunker(tokenizer, chunk_size=limit).chunk


def static_model():
    """Return potion's name or, where it cannot be had, a folder with MiniLM distilled."""
    from model2vec import StaticModel

    folder = CACHE / "MiniLM-distilled"
    if not folder.exists():
        try:
            StaticModel.from_pretrained(POTION)
            return POTION
        except OSError:
            StaticModel(distilled_vectors(), WORDPIECE, normalize=True).save_pretrained(folder)
    return str(folder)


def distilled_vectors():
    """As model2vec does: each token's vector alone, then PCA, then weights by Zipf's law."""
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(MINILM).eval()
    first, last = WORDPIECE.encode("").ids
    ids = torch.tensor([(first, token, last) for token in range(WORDPIECE.get_vocab_size())])
    with torch.inference_mode():
        vectors = torch.cat([model(batch)[0].mean(1) for batch in ids.split(1024)])
    vectors = vectors - vectors.mean(0)
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:STATIC_WIDTH].T
    shares = 1 / torch.arange(2, len(ids) + 2)
    return (vectors * (1e-4 / (1e-4 + shares / shares.sum()))[:, None]).numpy()


def chonkie_semantic(limit):
    return SemanticChunker(Model2VecEmbeddings(static_model()), chunk_size=limit).chunk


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
