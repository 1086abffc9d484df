import asyncio
import pickle
from random import Random

import pytest
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core import Document as LlamaDocument
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import MetadataMode

from bertchunker import Tagger, Tags
from langchain_bertchunker import BertKeywordTransformer, BertTextSplitter
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser

OTHER = "The violin has four strings. Its bow is strung with horsehair.\n\n" * 12


class Failing:
    def tag(self, chunks, title=None):
        raise RuntimeError("out of memory")


class Counting:
    def tag(self, chunks, title=None):
        return [
            Tags([f"{n} of {len(chunks)}"], [title] if title else []) for n in range(len(chunks))
        ]


def test_langchain_finds_each_documents_chunks_in_a_mixed_batch(handbook):
    splitter = RecursiveCharacterTextSplitter(chunk_size=400, chunk_overlap=0, add_start_index=True)
    chunks = splitter.create_documents([handbook, OTHER], [{"source": "a"}, {"source": "b"}])
    for number, chunk in enumerate(chunks):
        chunk.id = str(number)
    own = [chunk for chunk in chunks if chunk.metadata["source"] == "a"]
    mixed = BertKeywordTransformer().transform_documents(Random(0).sample(chunks, len(chunks)))
    by_id = {document.id: document for document in mixed}
    for chunk, tags in zip(own, Tagger().tag(c.page_content for c in own), strict=True):
        added = {"keywords": ", ".join(tags.keywords), "context": ", ".join(tags.context)}
        assert by_id[chunk.id].metadata == chunk.metadata | added != chunk.metadata
    assert asyncio.run(BertKeywordTransformer().atransform_documents(mixed)) == mixed


def test_langchain_never_guesses_that_documents_belong_together():
    documents = [Document("Text.", metadata={"book": 1}) for _ in range(2)]

    def tagged(**settings):
        results = BertKeywordTransformer(Counting(), **settings).transform_documents(documents)
        return [document.metadata["keywords"] for document in results]

    assert tagged() == ["0 of 1", "0 of 1"]
    assert tagged(document_key="book") == ["0 of 2", "1 of 2"]
    with pytest.raises(ValueError, match="no 'page' in its metadata"):
        tagged(document_key="page")


def test_lists_can_be_stored_and_filtered_in_chroma(tmp_path):
    documents = [
        Document(text, metadata={"n": 1}) for text in ("It is art.", "It is a party.", "It is.")
    ]
    tagged = BertKeywordTransformer(as_list=True).transform_documents(documents)
    assert tagged[2].metadata == {"n": 1}
    store = Chroma.from_documents(
        tagged, DeterministicFakeEmbedding(size=4), persist_directory=str(tmp_path)
    )
    assert store.get(where={"keywords": {"$contains": "art"}})["documents"] == ["It is art."]


def test_langchain_embeds_context_within_the_limit(handbook):
    splitter = BertTextSplitter(128, context=True, add_start_index=True)
    documents = splitter.create_documents([handbook], [{"title": "Skerry manual"}])
    assert max(splitter.chunker.count(document.page_content for document in documents)) <= 128
    for document in documents:
        text, context = document.page_content.rsplit("\n\n", 1)
        assert context.startswith("Skerry manual, ")
        assert handbook.startswith(text, document.metadata["start_index"])


@pytest.mark.parametrize("metadata", [{}, {"file_name": "handbook.md"}])
@pytest.mark.parametrize(("tokenizer", "size"), [(None, 100), (len, 300)])
def test_llama_index_embeds_context_within_the_limit(handbook, metadata, tokenizer, size):
    parser = BertNodeParser(size, tokenizer=tokenizer, context=True)
    nodes = BertKeywordExtractor()(parser([LlamaDocument(text=handbook, metadata=metadata)]))
    embedded = [node.get_content(MetadataMode.EMBED) for node in nodes]
    assert max(parser.chunker.count(embedded)) <= size
    assert all("context: Keeping a small island" in text for text in embedded)
    for node in nodes:
        assert handbook[node.start_char_idx : node.end_char_idx] == node.text
        assert node.get_content(MetadataMode.EMBED).startswith(node.text)
        assert "context" not in node.get_content(MetadataMode.LLM)


def test_the_extractor_is_idempotent_and_leaves_the_embedded_text_alone(handbook, capsys):
    document = LlamaDocument(
        text=handbook, metadata={"path": "zebra"}, text_template="{content}{metadata_str}"
    )
    nodes = SentenceSplitter(chunk_size=128, chunk_overlap=0)([document])
    before = [node.get_content(MetadataMode.EMBED) for node in nodes]
    extractor = BertKeywordExtractor(keywords=3)
    once = [node.to_json() for node in extractor(nodes)]
    assert [node.to_json() for node in asyncio.run(extractor.acall(nodes[::-1]))] == once[::-1]
    assert [node.get_content(MetadataMode.EMBED) for node in nodes] == before
    expected = Tagger(top_n=3).tag(node.text for node in nodes)
    assert [n.metadata["excerpt_keywords"] for n in nodes] == [
        ", ".join(t.keywords) for t in expected
    ]
    assert document.metadata == {"path": "zebra"}
    assert capsys.readouterr() == ("", "")


def test_the_extractor_takes_documents_and_any_tagger():
    document = LlamaDocument(text="Text.", metadata={"title": "T"})
    assert BertKeywordExtractor(tagger=Counting(), as_list=True).extract([document]) == [
        {"excerpt_keywords": ["0 of 1"], "excerpt_context": ["T"]}
    ]
    with pytest.raises(RuntimeError, match="out of memory"):
        BertKeywordExtractor(tagger=Failing())([document])
    with pytest.raises(ValueError, match="not both"):
        BertKeywordExtractor(tagger=Tagger(), keywords=3)


def test_the_extractors_settings_survive_saving_and_workers(handbook):
    tagger = Tagger(top_n=2, stop_phrases=["lamp"])
    extractor = BertKeywordExtractor(tagger=tagger, excluded_llm_metadata_keys=["excerpt_keywords"])
    for twin in (
        pickle.loads(pickle.dumps(extractor)),
        BertKeywordExtractor.from_json(extractor.to_json()),
    ):
        assert twin.to_dict() == extractor.to_dict()
        assert twin.tagger == tagger
    documents = [LlamaDocument(text=text) for text in (handbook, OTHER)]
    pipeline = IngestionPipeline(transformations=[BertNodeParser(), extractor])
    nodes = pipeline.run(documents=documents, num_workers=2)
    assert [n.metadata for n in nodes] == [
        n.metadata for n in extractor(BertNodeParser()(documents))
    ]
    assert all(node.excluded_llm_metadata_keys == ["excerpt_keywords"] for node in nodes)
