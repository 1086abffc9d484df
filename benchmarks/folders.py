"""From a mixed folder to a filled store and to passages, through each interface.

DOCUMENTS is the unpacked `documents.tar.xz`. Mail and JSON are made from the retrieval sets.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from langchain_chroma import Chroma
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex

import langchain_bertchunker as lang
import llama_index_bertchunker as llama
from bertchunker import Chunker, propose_vocabulary, read
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.retrieval import Hit, join_hits
from timing import parser_for, retrieval_texts, seconds, short_texts, show

QUESTION = "How are packages installed?"


def fill(folder, data, documents):
    """Copy the site, the office and web files and two PDFs, and add a mailbox and records."""
    for name in "site", "other":
        shutil.copytree(documents / name, folder / name)
    for name in "debian-faq.pdf", "ibm-redpaper.pdf":
        shutil.copy(documents / "pdf" / name, folder)
    texts = short_texts(retrieval_texts(data, ["doc2dial"]), 1000)[:200]
    mails = (
        f"From a Mon Feb  5 09:30:00 2024\nSubject: Case {n}\n\n{t}\n\n"
        for n, t in enumerate(texts)
    )
    (folder / "mail.mbox").write_text("".join(mails), encoding="utf-8")
    (folder / "cases.json").write_text(
        json.dumps([{"id": n, "note": t} for n, t in enumerate(texts)])
    )


def command(*arguments):
    return partial(
        subprocess.run,
        [sys.executable, "-m", "bertchunker", *arguments],
        capture_output=True,
        check=True,
    )


def paths(folder):
    """Return each job's runs through the core, LangChain, LlamaIndex and the command line."""

    def sources():
        return map(read, filter(Path.is_file, sorted(folder.rglob("*"))))

    loader, reader, model = lang.BertLoader(folder), llama.BertReader(folder), MockEmbedding(8)
    store = InMemoryVectorStore(lang.BlendedEmbeddings(DeterministicFakeEmbedding(size=8)))
    splitter, parser = lang.BertTextSplitter(80), llama.BertNodeParser(80)
    retriever = lang.BlendedRetriever(vectorstore=store, splitter=splitter)
    index = VectorStoreIndex([], embed_model=model)
    pipeline = llama.BertPipeline(index, transformations=[parser, llama.BlendedEmbedder(model)])
    syncs = None, partial(retriever.sync, loader), partial(pipeline.sync, reader), None
    yield (
        "read and cut",
        (
            lambda: list(Chunker(80).split_many(sources())),
            lambda: splitter.split_documents(loader.lazy_load()),
            lambda: parser(reader.load_data()),
            command("split", folder, "--chunk-size", "80"),
        ),
    )
    yield (
        "vocabulary",
        (lambda: propose_vocabulary(sources()), None, None, command("vocabulary", folder)),
    )
    yield "first sync", syncs
    yield "unchanged sync", syncs
    hits = [
        Hit.of(chunk, "a")
        for chunk in Chunker(80).split(read(folder / "0" / "debian-faq.pdf"))[::9][:20]
    ]
    documents = store.similarity_search(QUESTION, 20)
    nodes = index.as_retriever(similarity_top_k=20).retrieve(QUESTION)
    joiner = lang.PassageJoiner(budget=1000, vectorstore=store)
    yield (
        "growing 20 hits",
        (
            partial(join_hits, hits, 1000),
            partial(joiner.compress_documents, documents),
            partial(llama.PassageJoiner(budget=1000, index=index).postprocess_nodes, nodes),
            None,
        ),
    )


def share(folder, store_folder):
    """Time a first sync into Chroma with MiniLM, and what the embedder and the store take of it."""
    from langchain_huggingface import HuggingFaceEmbeddings

    spent = {"embedder": 0.0, "store": 0.0}

    def timed(kind, method):
        def run(*arguments, **settings):
            start = time.perf_counter()
            result = method(*arguments, **settings)
            spent[kind] += time.perf_counter() - start
            return result

        return run

    model = HuggingFaceEmbeddings(model_name=MINILM)
    object.__setattr__(model, "embed_documents", timed("embedder", model.embed_documents))
    store = Chroma("share", lang.BlendedEmbeddings(model), store_folder)
    for name in "add_documents", "get_by_ids":
        setattr(store, name, timed("store", getattr(store, name)))
    splitter = lang.BertTextSplitter.for_embedder(model, chunk_size=80)
    retriever = lang.BlendedRetriever(vectorstore=store, splitter=splitter)
    total = seconds(partial(retriever.sync, lang.BertLoader(folder)), 1)
    spent["ours"] = total - sum(spent.values())
    show("Into Chroma", [{kind: f"{s:.1f} s, {s / total:.1%}" for kind, s in spent.items()}])


if __name__ == "__main__":
    arguments = parser_for(__doc__)
    arguments.add_argument("documents", type=Path)
    options, rows = arguments.parse_args(), {}
    with tempfile.TemporaryDirectory() as root:
        for copies in 1, 10:
            for number in range(copies):
                fill(Path(root, str(copies), str(number)), options.data, options.documents)
            for job, runs in paths(Path(root, str(copies))):
                times = (f"{seconds(run, 1):.2f}" if run else "-" for run in runs)
                rows.setdefault(job, {"job": job})[f"{copies} copies"] = " / ".join(times)
        show("Seconds: core / LangChain / LlamaIndex / command", list(rows.values()))
        share(Path(root, "1"), str(Path(root, "store")))
