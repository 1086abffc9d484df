"""`join_pages=True`, after the frameworks' real PDF loaders."""

import textwrap
import uuid
from pathlib import Path

import chromadb
import pytest
from langchain_chroma import Chroma
from langchain_community.document_loaders import PyPDFLoader
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from llama_index.core import Document as LlamaDocument
from llama_index.core import SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.embeddings import MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.schema import MetadataMode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore
from llama_index.vector_stores.chroma import ChromaVectorStore

from langchain_bertchunker import (
    BertKeywordTransformer,
    BertTextSplitter,
    BlendedEmbeddings,
    BlendedRetriever,
)
from llama_index_bertchunker import (
    BertKeywordExtractor,
    BertNodeParser,
    BertPipeline,
    BlendedEmbedder,
    PassageJoiner,
)
from pdfs import write_pdf

HEADER = "Skerry Trust staff papers"
VIOLIN = "The violin has four strings, and its bow is strung with horsehair from a grey mare."


def words(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def pages(handbook):
    """The handbook's prose, with page ends that fall in the middle of sentences."""
    prose = [part for part in handbook.split("\n\n") if part[0].isalpha()]
    lines = [
        line for part in prose for line in textwrap.wrap(words(part), 70, break_on_hyphens=False)
    ]
    return [lines[at : at + 4] for at in range(0, len(lines), 4)]


@pytest.fixture(scope="module")
def folder(pages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdfs")
    title = "Microsoft Word - draft3.doc"
    write_pdf(folder / "island.pdf", pages, header=HEADER, footer="Page {page}", title=title)
    write_pdf(folder / "violin.pdf", [[VIOLIN[:43]], [], [VIOLIN[44:]]])
    return folder


@pytest.fixture
def loaded(folder):
    return [page for file in sorted(folder.iterdir()) for page in PyPDFLoader(file).load()]


def check_pages(pages, cited):
    """Check chunks given as text, first page and last page, counted from 0."""
    cited[0] = cited[0][0].removeprefix(f"{HEADER}\n\n"), *cited[0][1:]  # One copy stays.
    assert words(" ".join(text for text, _, _ in cited)) == " ".join(map(" ".join, pages))
    assert any(first < last for _, first, last in cited)
    for text, first, last in cited:
        assert text[0].isupper() and text.endswith(".")
        spans = [(first, last), (first + 1, last), (first, last - 1)]
        found = [words(text) in " ".join(map(" ".join, pages[a : b + 1])) for a, b in spans]
        assert found == [True, False, False]


def test_langchain_chunks_cross_pages_and_cite_them(pages, loaded):
    *island, violin = BertTextSplitter(80, join_pages=True).split_documents(loaded)
    check_pages(
        pages, [(c.page_content, c.metadata["page"], c.metadata["last_page"]) for c in island]
    )
    for chunk in island:
        first = loaded[chunk.metadata["page"]]
        assert chunk.metadata == first.metadata | {"last_page": chunk.metadata["last_page"]}
    assert (words(violin.page_content), violin.metadata["last_page"]) == (VIOLIN, 2)
    assert HEADER in BertTextSplitter(80).split_documents(loaded)[0].page_content


def test_llama_index_nodes_cross_pages_and_cite_them(pages, folder):
    documents = SimpleDirectoryReader(folder).load_data()
    parser = BertNodeParser(80, join_pages=True, excluded_embed_metadata_keys=["file_path"])
    *island, violin = parser(documents)
    numbers = [[int(n.metadata[key]) - 1 for key in ("page_label", "last_page")] for n in island]
    check_pages(pages, [(n.text, *cited) for n, cited in zip(island, numbers, strict=True)])
    assert max(parser.chunker.count(n.get_content(MetadataMode.EMBED) for n in island)) <= 80
    assert {node.ref_doc_id for node in island} == {documents[0].id_}
    assert [node.next_node.node_id for node in island[:-1]] == [node.id_ for node in island[1:]]
    assert island[-1].next_node is violin.prev_node is None
    assert (words(violin.text), violin.metadata["last_page"]) == (VIOLIN, "3")
    assert "last_page: 3" in violin.get_content(MetadataMode.LLM)
    assert "last_page" not in violin.get_content(MetadataMode.EMBED)


@pytest.mark.parametrize(
    "metadatas",
    [
        [{"page": 0}, {"page": 1}],
        [{"source": "a", "page": 0}, {"source": "a", "page": 2}],
        [{"source": "a", "page": 0, "owner": 1}, {"source": "a", "page": 1, "owner": 2}],
        [{"source": "a"}, {"source": "a"}],
    ],
)
def test_other_documents_stay_apart(metadatas):
    chunks = BertTextSplitter(join_pages=True).create_documents(["One", "two."], metadatas)
    assert [chunk.page_content for chunk in chunks] == ["One", "two."]


def test_a_users_own_last_page_is_kept():
    page = Document("Text.", metadata={"source": "a", "page": 4, "last_page": False})
    [chunk] = BertTextSplitter(join_pages=True).split_documents([page])
    assert (chunk.metadata["last_page"], chunk.metadata["input_last_page"]) == (4, False)


def test_langchain_with_context_tags_blending_and_joined_hits(pages, loaded):
    store = Chroma(uuid.uuid4().hex, BlendedEmbeddings(DeterministicFakeEmbedding(size=8)))
    retriever = BlendedRetriever(
        vectorstore=store,
        splitter=BertTextSplitter(64, join_pages=True, context=True),
        transformer=BertKeywordTransformer(),
        document_key="source",
    )
    retriever.add_documents(loaded)
    assert not any("draft3" in text for text in store.get()["documents"])
    violin, island = sorted(retriever.invoke("Any", k=99), key=lambda d: len(d.page_content))
    text, context = island.page_content.rsplit("\n\n", 1)
    assert words(text) == " ".join([HEADER, *map(" ".join, pages)])
    assert context and "violin" not in context
    assert (island.metadata["page"], island.metadata["last_page"]) == (0, len(pages) - 1)
    assert "violin" in violin.metadata["keywords"]
    assert violin.metadata["context"] == ""
    retriever.delete([island.metadata["source"]])
    assert retriever.invoke("Any") == [violin]


def test_llama_index_with_context_tags_blending_and_joined_hits(pages, folder):
    documents, model = SimpleDirectoryReader(folder).load_data(), MockEmbedding(8)
    parser = BertNodeParser(128, join_pages=True, context=True)
    steps = [parser, BertKeywordExtractor(), BlendedEmbedder(model)]
    index = VectorStoreIndex.from_documents(documents, transformations=steps, embed_model=model)
    hits = index.as_retriever(similarity_top_k=99).retrieve("Any")
    assert max(parser.chunker.count(h.get_content(MetadataMode.EMBED) for h in hits)) <= 128
    violin, island = sorted(PassageJoiner().postprocess_nodes(hits), key=lambda hit: len(hit.text))
    assert words(island.text) == " ".join([HEADER, *map(" ".join, pages)])
    assert (island.metadata["page_label"], island.metadata["last_page"]) == ("1", str(len(pages)))
    assert "violin" in violin.metadata["excerpt_keywords"]
    assert violin.metadata["excerpt_context"] == ""
    index.delete_ref_doc(documents[0].id_)
    assert len(index.as_retriever(similarity_top_k=99).retrieve("Any")) == 1


def test_a_pipeline_replaces_a_file_whose_pages_carry_its_version(pages, tmp_path):
    def versioned(path):
        return {"file_path": path, "version": hash(Path(path).read_bytes())}

    store = SimpleVectorStore()
    parser = BertNodeParser(join_pages=True, excluded_embed_metadata_keys=["version"])
    steps = [parser, BlendedEmbedder(MockEmbedding(8))]
    pipeline = IngestionPipeline(
        transformations=steps, vector_store=store, docstore=SimpleDocumentStore()
    )
    for version in pages, [["New."], *pages[1:]], [["New."], *pages[1:-1]]:
        write_pdf(tmp_path / "a.pdf", version)
        reader = SimpleDirectoryReader(tmp_path, filename_as_id=True, file_metadata=versioned)
        nodes = pipeline.run(documents=reader.load_data())
        assert words(" ".join(node.text for node in nodes)) == " ".join(map(" ".join, version))
        assert set(store.data.embedding_dict) == {node.id_ for node in nodes}


@pytest.mark.parametrize(
    "metadatas",
    [
        [{"source": "a", "page_label": label} for label in ("Cover", "ii", "3")],
        [{"file_path": "a", "total_pages": 3, "source": page} for page in "123"],
    ],
)
def test_pages_join_under_any_labels(metadatas):
    splitter = BertTextSplitter(join_pages=True)
    [chunk] = splitter.create_documents(["One.", "Two.", "Six."], metadatas)
    assert chunk.metadata["last_page"] == "3"


@pytest.mark.filterwarnings("ignore:pages with ids of their own")
@pytest.mark.parametrize("way", ["refresh", "docstore", "ours"])
@pytest.mark.parametrize("edited", [0, 1])
def test_an_edit_of_one_page_loses_none_and_leaves_none_stale(way, edited):
    def documents(texts):
        return [
            LlamaDocument(text=text, id_=f"a{n}", metadata={"file_name": "a", "page_label": n + 1})
            for n, text in enumerate(texts)
        ]

    texts, model = ["First page.", "Second page.", "Third page."], MockEmbedding(8)
    steps = [BertNodeParser(join_pages=True), model]
    store = ChromaVectorStore(chromadb.EphemeralClient().create_collection(uuid.uuid4().hex))
    settings = {"transformations": steps, "vector_store": store, "docstore": SimpleDocumentStore()}
    pipeline = (BertPipeline if way == "ours" else IngestionPipeline)(**settings)
    if way == "refresh":
        index = VectorStoreIndex.from_documents(
            documents(texts), embed_model=model, transformations=steps
        )
    else:
        pipeline.run(documents=documents(texts))
        index = VectorStoreIndex.from_vector_store(store, model)
    texts[edited] = "Edited page."
    (index.refresh_ref_docs if way == "refresh" else pipeline.run)(documents=documents(texts))
    hits = index.as_retriever(similarity_top_k=9).retrieve("Any")
    assert sorted(line for hit in hits for line in hit.text.split("\n\n")) == sorted(texts)
    assert len(hits) == (1 if way == "ours" else 3)
