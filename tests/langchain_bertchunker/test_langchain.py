import asyncio
import pickle

import pytest
import tiktoken
from langchain_chroma import Chroma
from langchain_classic.retrievers import ParentDocumentRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.stores import InMemoryStore
from langchain_core.vectorstores import InMemoryVectorStore
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from bertchunker import Chunker
from conftest import MINILM
from langchain_bertchunker import BertTextSplitter
from promises import texts_of


@pytest.fixture
def embeddings(minilm):
    class MiniLM(Embeddings):
        def embed_documents(self, texts):
            return minilm.encode(texts).tolist()

        def embed_query(self, text):
            return minilm.encode(text).tolist()

    return MiniLM()


def test_every_route_gives_the_cores_chunks(handbook):
    splitter, documents = BertTextSplitter(chunk_size=128), [Document(handbook)]
    assert splitter.split_text(handbook) == texts_of(Chunker(128).split(handbook))
    expected = [Document(text) for text in splitter.split_text(handbook)]
    assert splitter.create_documents([handbook]) == expected
    assert splitter.split_documents(iter(documents)) == expected
    assert splitter.transform_documents(documents) == expected

    async def concurrently():
        return await asyncio.gather(*(splitter.atransform_documents(documents) for _ in range(4)))

    assert asyncio.run(concurrently()) == [expected] * 4


@pytest.mark.parametrize("overlap", [0, 5])
def test_start_index_is_exact_in_repeated_text(overlap):
    text = "ab " * 16
    splitter = BertTextSplitter(11, overlap, len, add_start_index=True)
    starts = [document.metadata["start_index"] for document in splitter.create_documents([text])]
    assert starts == [chunk.start for chunk in Chunker(11, overlap, tokenizer=len).split(text)]
    assert overlap or starts == [0, 12, 24, 36]


def test_metadata_is_copied_and_nothing_is_added_unasked(handbook):
    source = Document(handbook, id="one", metadata={"tags": ["a"]})
    first, second, *_ = BertTextSplitter().split_documents([source])
    assert first.id is None
    first.metadata["tags"].append("b")
    assert second.metadata == source.metadata == {"tags": ["a"]}


def test_tiktoken_sets_the_counter_and_pickles(handbook):
    encoding = tiktoken.get_encoding("cl100k_base")
    splitter = BertTextSplitter.from_tiktoken_encoder(model_name="gpt-4", chunk_size=4)
    chunks = pickle.loads(pickle.dumps(splitter)).split_text(handbook + "<|endoftext|>")
    assert max(len(encoding.encode_ordinary(chunk)) for chunk in chunks) == 4


@pytest.mark.parametrize("load", [Tokenizer.from_pretrained, AutoTokenizer.from_pretrained])
def test_hugging_face_sets_the_counter_and_pickles(handbook, load):
    splitter = BertTextSplitter.from_huggingface_tokenizer(load(MINILM), chunk_size=8)
    chunks = pickle.loads(pickle.dumps(splitter)).split_text(handbook)
    assert max(map(len, AutoTokenizer.from_pretrained(MINILM)(chunks).input_ids)) == 8


def test_white_space_can_be_kept():
    text = "  One here.\n\nTwo here.  Three here.\n"
    splitter = BertTextSplitter(
        14, length_function=len, strip_whitespace=False, add_start_index=True
    )
    documents = splitter.create_documents([text])
    assert [d.page_content for d in documents] == [
        "  One here.\n\n",
        "Two here.  ",
        "Three here.\n",
    ]
    assert [d.metadata["start_index"] for d in documents] == [0, 13, 24]
    assert splitter.split_text(" ") == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BertTextSplitter(8, 8), "must be under chunk_size"),
        (lambda: BertTextSplitter(separators=["\n"]), "the model and the layout choose"),
        (lambda: BertTextSplitter(chunksize=5), "no argument 'chunksize'"),
        (lambda: BertTextSplitter(length_function=len, tokenizer=len), "not both"),
        (lambda: BertTextSplitter(metadata_fields=["colour"]), "metadata_fields must be"),
        (lambda: BertTextSplitter().create_documents("hello"), "not one text"),
        (lambda: BertTextSplitter().create_documents(["a", "b"], [{}]), "2 texts but 1 metadatas"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_index_and_retrieve_with_chroma(handbook, embeddings, tmp_path):
    fields = ["end", "size", "score", "headings"]
    splitter = BertTextSplitter(128, add_start_index=True, metadata_fields=fields)
    documents = splitter.create_documents([handbook])
    store = Chroma.from_documents(documents, embeddings, persist_directory=str(tmp_path))
    [found] = store.similarity_search("When do the seabirds arrive?", k=1)
    assert "April" in found.page_content
    assert found.metadata["headings"] == "Keeping a small island > The birds"
    assert handbook[found.metadata["start_index"] : found.metadata["end"]] == found.page_content


def test_parent_document_retriever(handbook, embeddings):
    retriever = ParentDocumentRetriever(
        vectorstore=InMemoryVectorStore(embeddings),
        docstore=InMemoryStore(),
        parent_splitter=BertTextSplitter(200),
        child_splitter=BertTextSplitter(40, add_start_index=True),
        search_kwargs={"k": 1},
    )
    retriever.add_documents([Document(handbook)])
    [child] = retriever.vectorstore.similarity_search("How many puffins nest here?", k=1)
    [parent] = retriever.invoke("How many puffins nest here?")
    assert "4,000 pairs" in child.page_content
    assert len(parent.page_content) > len(child.page_content)
    assert parent.page_content.startswith(child.page_content, child.metadata["start_index"])
