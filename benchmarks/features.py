"""The CPU time of each adapter feature, beside that of the core alone, on long and short texts."""

import gc
import time
from functools import partial

import llama_index.core
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from bertchunker import Chunker, Tagger
from langchain_bertchunker import (
    BertKeywordTransformer,
    BertTextSplitter,
    BlendedEmbeddings,
    BlendedRetriever,
)
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser, BlendedEmbedder
from timing import parser_for, retrieval_texts, short_texts, show

DIMENSIONS = 384
FIELDS = ["end", "size", "headings", "space_before"]


class Free(Embeddings):
    """An embedder that takes no time, so that ours shows."""

    def embed_documents(self, texts):
        return [self.embed_query("")] * len(texts)

    def embed_query(self, text):
        return [0.5] * DIMENSIONS


def langchain_paths(texts, metadatas):
    documents = [Document(t, metadata=m) for t, m in zip(texts, metadatas, strict=True)]
    chunks = BertTextSplitter().split_documents(documents)

    def split(**settings):
        return partial(BertTextSplitter(**settings).split_documents, documents)

    def blend():
        store = InMemoryVectorStore(BlendedEmbeddings(Free()))
        BlendedRetriever(
            vectorstore=store, splitter=BertTextSplitter(), document_key="source"
        ).add_documents(documents)

    return {
        "split": split(),
        "split, with fields": split(metadata_fields=FIELDS, add_start_index=True),
        "split, pages joined": split(join_pages=True),
        "split, with context": split(context=True),
        "tag": partial(BertKeywordTransformer().transform_documents, chunks),
        "split, blend and store": blend,
    }


def llama_index_paths(texts, metadatas):
    documents = [
        llama_index.core.Document(text=text, metadata=metadata)
        for text, metadata in zip(texts, metadatas, strict=True)
    ]
    nodes = BertNodeParser()(documents)
    return {
        "split": partial(BertNodeParser(), documents),
        "split, with fields": partial(BertNodeParser(metadata_fields=FIELDS), documents),
        "split, pages joined": partial(BertNodeParser(join_pages=True), documents),
        "split, with context": partial(BertNodeParser(context=True), documents),
        "tag": partial(BertKeywordExtractor(), nodes),
        "blend": partial(BlendedEmbedder(llama_index.core.MockEmbedding(DIMENSIONS)), nodes),
    }


def core_paths(texts, metadatas):
    chunks = list(Chunker().split_many(texts))
    return {
        "split": lambda: list(Chunker().split_many(texts, headings=False)),
        "tag": lambda: list(Tagger().tag_many(chunks)),
    }


PATHS = {"core": core_paths, "LangChain": langchain_paths, "LlamaIndex": llama_index_paths}


def inputs(data, count):
    """Yield long documents, and short ones that are the pages of files of 20."""
    long = retrieval_texts(data, ["chroma"])
    yield f"{len(long)} long", long, [{"source": f"{n}.md"} for n in range(len(long))]
    pages = [{"source": f"{n // 20}.pdf", "page": n % 20} for n in range(count)]
    yield f"{count:,} short", short_texts(retrieval_texts(data))[:count], pages


def cpu_seconds(work):
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--short", type=int, default=10_000, help="how many short documents")
    options = parser.parse_args()
    rows = {}
    Tagger().tag(["Load the word lists."])
    for name, *documents in inputs(options.data, options.short):
        for interface, paths in PATHS.items():
            for path, work in paths(*documents).items():
                row = rows.setdefault((interface, path), {"through": interface, "path": path})
                row[name] = f"{cpu_seconds(work):.2f}"
    show("CPU seconds", list(rows.values()))
