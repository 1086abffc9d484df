"""Each feature through each interface, on short and long texts and at ten times the size."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import llama_index.core
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from bertchunker import Chunker, Tagger
from bertchunker.contextual import split_with_context
from bertchunker.retrieval import embed_chunks_many
from langchain_bertchunker import (
    BertKeywordTransformer,
    BertTextSplitter,
    BlendedEmbeddings,
    BlendedRetriever,
)
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser, BlendedEmbedder
from timing import megabytes, parser_for, retrieval_texts, seconds, short_texts, show

DIMENSIONS = 384
VOCABULARY = ["virus", "net revenue", "United States", "cell line", "interest rate"]
OWN_TERMS = Tagger(vocabulary=VOCABULARY)
FOLDER = tempfile.TemporaryDirectory()


class Free(Embeddings):
    """An embedder that takes no time, so that ours shows."""

    def embed_documents(self, texts):
        return [self.embed_query("")] * len(texts)

    def embed_query(self, text):
        return [0.5] * DIMENSIONS


def langchain_paths(texts, metadatas):
    documents = [Document(t, metadata=m) for t, m in zip(texts, metadatas, strict=True)]

    def split(**settings):
        return partial(BertTextSplitter(**settings).split_documents, documents)

    def blend():
        store = InMemoryVectorStore(BlendedEmbeddings(Free()))
        BlendedRetriever(
            vectorstore=store, splitter=BertTextSplitter(), document_key="source"
        ).add_documents(documents)

    return {
        "split": split(),
        "context": split(context=True),
        "joined pages": split(join_pages=True),
        "tags": lambda: BertKeywordTransformer().transform_documents(split()()),
        "vocabulary": lambda: BertKeywordTransformer(OWN_TERMS).transform_documents(split()()),
        "blending": blend,
    }


def llama_index_paths(texts, metadatas):
    documents = [
        llama_index.core.Document(text=text, metadata=metadata)
        for text, metadata in zip(texts, metadatas, strict=True)
    ]
    split = partial(BertNodeParser(), documents)
    return {
        "split": split,
        "context": partial(BertNodeParser(context=True), documents),
        "joined pages": partial(BertNodeParser(join_pages=True), documents),
        "tags": lambda: BertKeywordExtractor()(split()),
        "vocabulary": lambda: BertKeywordExtractor(tagger=OWN_TERMS)(split()),
        "blending": lambda: BlendedEmbedder(llama_index.core.MockEmbedding(DIMENSIONS))(split()),
    }


def core_paths(texts, metadatas):
    split = partial(Chunker().split_many, texts)
    return {
        "split": lambda: list(split()),
        "context": lambda: list(split_with_context(Chunker(), texts)),
        "tags": lambda: list(Tagger().tag_many(split())),
        "vocabulary": lambda: list(OWN_TERMS.tag_many(split())),
        "blending": lambda: list(embed_chunks_many(split(), Free().embed_documents)),
    }


def command_paths(texts, metadatas):
    corpus, terms = Path(FOLDER.name, "texts.jsonl"), Path(FOLDER.name, "terms.txt")
    corpus.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    terms.write_text("\n".join(VOCABULARY))
    return {
        "split": command(corpus),
        "tags": command(corpus, "--tags"),
        "vocabulary": command(corpus, "--tags", "--vocabulary", terms),
    }


def command(*arguments):
    split = [sys.executable, "-m", "bertchunker", "split", *arguments]
    return partial(subprocess.run, split, capture_output=True, check=True)


PATHS = {
    "core": core_paths,
    "LangChain": langchain_paths,
    "LlamaIndex": llama_index_paths,
    "command": command_paths,
}


def inputs(data):
    """Yield long documents, and short ones that are the pages of files of 20."""
    long = retrieval_texts(data, ["covidqa"])
    short = short_texts(long, 3000)
    for times in 1, 10:
        yield (
            f"{times * len(long)} long",
            times * long,
            [{"source": n} for n in range(times * len(long))],
        )
    pages = [{"source": f"{n // 20}.pdf", "page": n % 20} for n in range(len(short))]
    yield f"{len(short):,} short", short, pages


if __name__ == "__main__":
    parser = parser_for(__doc__)
    options = parser.parse_args()
    OWN_TERMS.tag(["Load the word lists of the virus."])
    rows = {}
    for name, texts, metadatas in inputs(options.data):
        interfaces = [paths(texts, metadatas) for paths in PATHS.values()]
        for feature in interfaces[1]:
            speeds = (
                f"{megabytes(texts) / seconds(each[feature], 1):.1f}" if feature in each else "-"
                for each in interfaces
            )
            row = rows.setdefault(feature, {"feature": feature})
            row[f"{name}, {megabytes(texts):.1f} MB"] = " / ".join(speeds)
    show(f"MB/s with the cuts included: {' / '.join(PATHS)}", list(rows.values()))
