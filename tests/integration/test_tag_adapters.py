import asyncio
import copy
import pickle
from random import Random

import pytest
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_text_splitters import MarkdownHeaderTextSplitter, RecursiveCharacterTextSplitter
from llama_index.core import Document as LlamaDocument
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import MetadataMode, TextNode

from bertchunker import Tagger, Tags
from langchain_bertchunker import BertKeywordTransformer, BertTextSplitter
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser

OTHER = "The violin has four strings. Its bow is strung with horsehair.\n\n" * 12

PATIENT = "Okonkwo has pancreatitis. The nurse will visit Okonkwo about the pancreatitis.\n\n" * 9
PARKING = "Parking permits are sold at the garage. A permit covers one car in the garage.\n\n" * 9
NO_EVIDENCE = [
    {},
    {"source": "upload"},
    {"title": "Untitled"},
    {"source": None},
    {"source": ""},
    {"source": " ", "page": 0},
    {"source": float("nan")},
]


class Failing:
    def tag(self, chunks, title=None):
        raise RuntimeError("out of memory")


class Counting:
    def tag(self, chunks, title=None):
        return [
            Tags([f"{n} of {len(chunks)}"], [title] if title else []) for n in range(len(chunks))
        ]


class Neighbours:
    """Shows all that the tagger is given together with a chunk."""

    def tag(self, chunks, title=None):
        return [Tags([], [text.split()[0] for text in chunks])] * len(chunks)


def neighbours(chunks, **settings):
    tagger = BertKeywordTransformer(Neighbours(), as_list=True, **settings)
    return [document.metadata["context"] for document in tagger.transform_documents(chunks)]


@pytest.mark.parametrize("metadata", NO_EVIDENCE)
@pytest.mark.parametrize("offsets", [False, True])
@pytest.mark.parametrize("kind", [BertTextSplitter, RecursiveCharacterTextSplitter])
def test_no_word_crosses_between_langchain_documents(metadata, offsets, kind):
    splitter = kind(chunk_size=170, chunk_overlap=0, length_function=len, add_start_index=offsets)
    chunks = splitter.create_documents([PATIENT, PARKING], [metadata] * 2)
    is_known = kind is BertTextSplitter or (offsets and metadata == {"source": "upload"})
    assert all((len(found) > 1) == is_known for found in neighbours(chunks))
    for seed in range(9):
        shuffled = Random(seed).sample(chunks, len(chunks))
        assert not any({"Okonkwo", "Parking"} <= set(found) for found in neighbours(shuffled))
    for chunk in BertKeywordTransformer().transform_documents(chunks):
        assert "Okonkwo" in chunk.page_content or "okonkwo" not in str(chunk.metadata).lower()


def test_offsets_must_continue():
    def found(*spans):
        return neighbours(
            [Document(text, metadata={"source": "a", "start_index": at}) for text, at in spans]
        )

    assert found(("two three", 4), ("one two", 0)) == [["one", "two"]] * 2
    assert found(("one two", 0), ("six ten", 4)) == [["one"], ["six"]]
    assert found(("one two", 0), ("six ten", 400)) == [["one"], ["six"]]
    assert found(("one two", -1), ("six ten", 7)) == [["one"], ["six"]]


def test_an_empty_document_key_names_no_document():
    chunks = [Document(f"w{n}", metadata={"id": name}) for n, name in enumerate([0, 0, "", ""])]
    assert neighbours(chunks, document_key="id") == [["w0", "w1"], ["w0", "w1"], ["w2"], ["w3"]]


def test_our_splitters_chunks_get_their_context_with_nothing_added(handbook):
    chunks = BertTextSplitter(64).split_documents([Document(handbook, metadata={"source": "a"})])
    bare = [Document(chunk.page_content, metadata={"source": "a"}) for chunk in chunks]
    assert chunks == bare
    assert [(c.model_dump(), c.to_json(), repr(c)) for c in chunks] == [
        (c.model_dump(), c.to_json(), repr(c)) for c in bare
    ]
    for batch in chunks[::-1], copy.deepcopy(chunks), pickle.loads(pickle.dumps(chunks)):
        tagged = BertKeywordTransformer().transform_documents(batch)
        assert all("Keeping a small island" in each.metadata["context"] for each in tagged)


@pytest.mark.parametrize("keys", [("Header 1", "Header 2"), ("h1", "h2"), ("chapter", "section")])
def test_chunks_cut_at_headers_have_them_as_context(keys):
    splitter = MarkdownHeaderTextSplitter(list(zip(["#", "##"], keys, strict=True)))
    chunks = splitter.split_text("# Pump care\n\n## Seals\n\nOil them.\n\n## Valves\n\nTurn them.")
    tagged = BertKeywordTransformer().transform_documents(chunks)
    seals, valves = (each.metadata["context"] for each in tagged)
    assert "Pump care" in seals and "Seals" in seals and "Valves" not in seals
    assert "Pump care" in valves and "Valves" in valves and "Seals" not in valves


def test_headings_in_the_text_follow_those_in_the_metadata(handbook):
    chunks = BertTextSplitter(64).create_documents([handbook], [{"section": "Outdoors"}])
    context = BertKeywordTransformer().transform_documents(chunks)[-1].metadata["context"]
    assert context == "Outdoors, Keeping a small island, The supply boat"


@pytest.mark.parametrize(
    "title", ["Microsoft Word - x.doc", "untitled", "0000320187-23-000039", "nke-20230531", " "]
)
def test_a_file_name_or_id_is_no_title(title):
    metadata = {"title": title, "document_title": "Violin care"}
    [chunk] = BertTextSplitter(context=True).create_documents(["Oil the pegs."], [metadata])
    assert chunk.page_content == "Oil the pegs.\n\nViolin care"
    nodes = BertNodeParser(context=True)([LlamaDocument(text="Oil the pegs.", metadata=metadata)])
    [node] = BertKeywordExtractor()(nodes)
    assert node.metadata["context"] == node.metadata["excerpt_context"] == "Violin care"


def test_the_llm_sees_the_header_of_a_long_table():
    rows = "".join(f"| Pump {n} | {n} bar | Hall {n} |\n" for n in range(60))
    text = f"# Plant\n\n## Pumps\n\n| Name | Top pressure | Place |\n|---|---|---|\n{rows}"
    documents = [LlamaDocument(text=text)]
    by_parser = BertNodeParser(128, context=True)(documents)
    by_extractor = BertKeywordExtractor()(BertNodeParser(128)(documents))
    for nodes in by_parser, by_extractor:
        shown = nodes[-1].get_content(MetadataMode.LLM)
        assert "context: Plant, Pumps, Name | Top pressure | Place" in shown


def test_llama_index_documents_with_one_id_or_none_are_tagged_apart():
    documents = [LlamaDocument(text=text, id_="upload") for text in (PATIENT, PARKING)]
    nodes = [*BertNodeParser(40)(documents), TextNode(text="Okonkwo"), TextNode(text="Parking")]
    tags = BertKeywordExtractor(tagger=Neighbours(), as_list=True).extract(nodes)
    found = [each["excerpt_context"] for each in tags]
    assert not any({"Okonkwo", "Parking"} <= set(each) for each in found)
    assert len(found[0]) > 1


@pytest.mark.parametrize("as_list", [False, True])
def test_langchain_keeps_the_users_own_metadata(handbook, as_list):
    own = {"keywords": "a; b", "input_keywords": "c", "context": ["d"], "size": 9}
    moved = {"input_input_keywords": "a; b", "input_keywords": "c", "input_context": ["d"]}
    parents = BertTextSplitter(128, metadata_fields=["size"]).create_documents([handbook], [own])
    chunks = BertTextSplitter(64, metadata_fields=["size"]).split_documents(parents)
    transformer = BertKeywordTransformer(as_list=as_list)
    once = transformer.transform_documents(chunks)
    for chunk in once:
        theirs = {key: value for key, value in chunk.metadata.items() if "input_" in key}
        assert theirs == moved | {"input_size": 9}
        assert chunk.metadata["size"] <= 64
    assert transformer.transform_documents(once) == once
    fewer = BertKeywordTransformer(keywords=1, as_list=as_list)
    assert fewer.transform_documents(once) == fewer.transform_documents(chunks)
    assert chunks[0].metadata["keywords"] == "a; b"


def test_tagging_a_stored_chunk_again_changes_nothing():
    transformer = BertKeywordTransformer()
    [once] = transformer.transform_documents([Document(OTHER, metadata={"keywords": "music"})])
    assert transformer.transform_documents([Document(**once.model_dump())]) == [once]


@pytest.mark.parametrize("hidden", [[], ["context"]])
@pytest.mark.parametrize("text", [PATIENT * 2, "# Ward\n\n" + PATIENT * 2, "Short."])
def test_llama_index_keeps_and_counts_the_users_own_metadata(text, hidden):
    own = {"context": "word " * 40, "size": 9, "keywords": "a", "excerpt_keywords": "b"}
    document = LlamaDocument(text=text, metadata=own, excluded_embed_metadata_keys=hidden)
    settings = {"context": True, "metadata_fields": ["size"]}
    parser, extractor = BertNodeParser(128, **settings), BertKeywordExtractor()
    nodes = extractor(parser(BertNodeParser(200, **settings)([document])))
    embedded = [node.get_content(MetadataMode.EMBED) for node in nodes]
    assert max(parser.chunker.count(embedded)) <= 128
    for node, shown in zip(nodes, embedded, strict=True):
        theirs = {key: value for key, value in node.metadata.items() if "input_" in key}
        assert theirs == {f"input_{key}": own[key] for key in own.keys() - {"keywords"}}
        assert node.metadata["keywords"] == "a"
        assert ("word word" in shown) != bool(hidden)
        assert ("\ncontext: " in shown) == ("context" in node.metadata)
    once = [node.to_json() for node in nodes]
    stored = list(map(TextNode.from_json, once))
    assert [node.to_json() for node in extractor(stored)] == once
    assert document.metadata == own


def test_a_context_that_another_step_added_is_kept():
    [node] = BertNodeParser()([LlamaDocument(text=OTHER)])
    node.metadata["context"] = "by an LLM"
    assert BertNodeParser(context=True)([node])[0].metadata["input_context"] == "by an LLM"


def test_the_llm_sees_the_extractors_context(handbook):
    nodes = BertKeywordExtractor()(BertNodeParser(64)([LlamaDocument(text=handbook)]))
    assert "excerpt_context: Keeping a small island" in nodes[-1].get_content(MetadataMode.LLM)


def test_a_vocabulary_tags_every_chunk_that_holds_a_term(handbook):
    tagger = Tagger(top_n=1, vocabulary=["Wax Block", "Puffin"])
    chunks = BertTextSplitter(64).create_documents([handbook, OTHER])
    tagged = BertKeywordTransformer(tagger, as_list=True).transform_documents(chunks)
    found = [(each.page_content, each.metadata["keywords"]) for each in tagged]
    extractor = BertKeywordExtractor(tagger=tagger, as_list=True)
    loaded = BertKeywordExtractor.from_json(extractor.to_json())
    assert loaded.tagger == tagger
    nodes = loaded(BertNodeParser(64)([LlamaDocument(text=text) for text in (handbook, OTHER)]))
    assert [(node.text, node.metadata["excerpt_keywords"]) for node in nodes] == found
    for term in tagger.vocabulary:
        holds = [term.lower() in text for text, _ in found]
        assert any(holds) and [term in keywords for _, keywords in found] == holds
    other = BertKeywordExtractor(tagger=Tagger(top_n=1, vocabulary=["Puffin"]), as_list=True)
    assert other.to_dict() != extractor.to_dict()


def test_a_subclass_of_the_tagger_has_the_last_word():
    class Loud(Tagger):
        def tag(self, chunks, title=None):
            return [Tags([k.upper() for k in t.keywords], []) for t in super().tag(chunks, title)]

    [chunk] = BertKeywordTransformer(Loud()).transform_documents([Document(OTHER)])
    assert "VIOLIN" in chunk.metadata["keywords"]


def test_the_cache_tells_taggers_apart():
    class Fixed:
        def __init__(self, words):
            self._words = words

        def tag(self, chunks, title=None):
            return [Tags(self._words, [])] * len(chunks)

    tagger = Fixed(["one"])
    pipeline = IngestionPipeline(transformations=[BertKeywordExtractor(tagger=tagger)])
    for expected in "one", "one, two":
        [node] = pipeline.run(nodes=[TextNode(text="Text.")])
        assert node.metadata["excerpt_keywords"] == expected
        tagger._words.append("two")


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
        assert node.get_content(MetadataMode.LLM).count("context: Keeping a small island") == 1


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
