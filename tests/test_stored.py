"""What earlier releases stored still opens, and gives the results that it gave then."""

import json
import shutil
import tarfile

import numpy as np
import pytest
from langchain_core.documents import Document as LangChainDocument
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import Document, MockEmbedding, StorageContext, load_index_from_storage

from bertchunker import ChunkClassifier, Chunker, Tagger, TermExtractor
from bertchunker.cli import main
from bertchunker.support.fingerprints import hash_files
from bertchunker.support.saved_folders import CHECKSUMS_FILE
from bertchunker.tagging.analysis import ANALYSIS_VERSION
from bertchunker.tagging.hashing import DATA_FOLDER
from bertchunker.text.wordpiece import BUILT_IN_FOLDER
from conftest import ROOT
from langchain_bertchunker import BertTextSplitter, BlendedEmbeddings, BlendedRetriever
from llama_index_bertchunker import (
    BertKeywordExtractor,
    BertNodeParser,
    BertPipeline,
    BlendedEmbedder,
    PassageJoiner,
)

STORED = ROOT / "tests" / "stored"
RESULTS = json.loads((STORED / "results.json").read_text())


def test_a_model_folder(tmp_path):
    with tarfile.open(STORED / "model.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    shutil.copy(BUILT_IN_FOLDER / "tokenizer.json", tmp_path / "model")
    boundaries = Chunker(model=tmp_path / "model").boundaries(RESULTS["model_text"])
    found = np.array([[each.position, each.probability] for each in boundaries])
    assert found == pytest.approx(np.array(RESULTS["model"]), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("roger", TermExtractor), ("tokens", TermExtractor), ("classifier", ChunkClassifier)],
)
def test_a_saved_tagger(name, kind):
    found = kind.load(STORED / name).extract_many(RESULTS["texts"])
    for keywords, expected in zip(found, RESULTS[name], strict=True):
        assert {k.text: k.score for k in keywords} == pytest.approx(dict(expected), abs=1e-3)


def results_of(release):
    return json.loads((STORED / release / "results.json").read_text(encoding="utf-8"))


def check_terms(extractor, texts, expected):
    for terms, scores in zip(extractor.predict(texts), expected, strict=True):
        assert {term.text: term.score for term in terms} == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "kind"), [("tokens", TermExtractor), ("classifier", ChunkClassifier)]
)
def test_a_network_that_the_second_release_saved(name, kind):
    found = kind.load(STORED / "0.2.0" / name).extract_many(RESULTS["texts"])
    for keywords, expected in zip(found, results_of("0.2.0")[name], strict=True):
        assert {k.text: k.score for k in keywords} == pytest.approx(dict(expected), abs=1e-3)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_roger_gives_what_it_gave_also_when_saved_again(release, tmp_path):
    results = results_of(release)
    TermExtractor.load(STORED / release / "roger").save(tmp_path / "again")
    for folder in STORED / release / "roger", tmp_path / "again":
        check_terms(TermExtractor.load(folder), results["texts"], results["roger"])
        eager = TermExtractor.load(folder, threshold=0.9)
        check_terms(eager, [*results["other_texts"], ""], [*results["roger_at_0.9"], {}])


def test_a_roger_of_the_second_release_needs_no_checksums(tmp_path):
    shutil.copytree(STORED / "0.2.0" / "roger", tmp_path, dirs_exist_ok=True)
    (tmp_path / CHECKSUMS_FILE).unlink()
    results = results_of("0.2.0")
    check_terms(TermExtractor.load(tmp_path), results["texts"], results["roger"])


def test_an_old_roger_that_is_fitted_again_is_a_new_one(tmp_path):
    texts, glossary = results_of("0.1.0")["texts"], ["solar panels", "sand eels"]
    old = TermExtractor.load(STORED / "0.1.0" / "roger").fit(texts, glossary)
    old.save(tmp_path / "again")
    new = TermExtractor(**old.settings()).fit(texts, glossary)
    assert TermExtractor.load(tmp_path / "again").predict(texts) == new.predict(texts)


def test_a_tagger_with_a_newer_analysis_is_refused(tmp_path, monkeypatch):
    TermExtractor.load(STORED / "0.2.0" / "roger").save(tmp_path / "new")
    monkeypatch.setattr("bertchunker.learned.base.ANALYSIS_VERSION", 1)
    with pytest.raises(ValueError, match="newer analysis of words; upgrade"):
        TermExtractor.load(tmp_path / "new")


def test_the_data_of_an_analysis_never_change():
    # Saved taggers depend on these files. Other data need a new `ANALYSIS_VERSION`.
    patterns = "words.*", "parts_of_speech.*", "languages.*"
    files = [file for pattern in patterns for file in DATA_FOLDER.glob(pattern)]
    assert (ANALYSIS_VERSION, hash_files(files)) == (2, "0ba0a74c0925548e")


def test_the_settings_of_a_parser():
    parser = BertNodeParser.from_json((STORED / "parser.json").read_text())
    assert (parser.chunk_size, parser.chunk_overlap, parser.min_size) == (300, 30, 40)
    assert (parser.context, parser.metadata_fields) == (True, ("size", "headings"))
    assert parser.chunker.count(["four"]) == [4]


def test_the_settings_of_an_extractor(monkeypatch):
    extractor = BertKeywordExtractor.from_json((STORED / "extractor.json").read_text())
    assert extractor.tagger == Tagger(top_n=3, language="en", stop_phrases=["lamp"])
    assert extractor.as_list
    monkeypatch.chdir(STORED)
    learned = BertKeywordExtractor.from_json((STORED / "extractor_with_roger.json").read_text())
    [node] = learned([Document(text=RESULTS["texts"][0])])
    assert "chest pain" in node.metadata["excerpt_keywords"]


SECOND = STORED / "0.2.0"
LIGHT, BOAT = (SECOND / "light.md").read_text().strip(), "The boat comes on Thursdays."


def test_a_langchain_store_is_searched_replaced_in_and_deleted_from():
    embeddings = BlendedEmbeddings(DeterministicFakeEmbedding(size=4))
    store = InMemoryVectorStore.load(str(SECOND / "langchain_store.json"), embeddings)
    retriever = BlendedRetriever(vectorstore=store, splitter=BertTextSplitter(64))
    assert {each.page_content for each in retriever.invoke("lamp")} == {LIGHT, BOAT}
    retriever.add_documents([LangChainDocument("It is dark.", id="a")])
    assert {each.page_content for each in retriever.invoke("lamp")} == {"It is dark.", BOAT}
    retriever.delete(["b"])
    assert [row["text"] for row in store.store.values()] == ["It is dark."]


def test_a_llama_index_store_is_searched_replaced_in_and_deleted_from():
    stored, model = (
        StorageContext.from_defaults(persist_dir=SECOND / "llama_index_store"),
        MockEmbedding(4),
    )
    index = load_index_from_storage(stored, embed_model=model)

    def passages():
        hits = index.as_retriever(similarity_top_k=20).retrieve("lamp")
        return {each.text for each in PassageJoiner(index=index).postprocess_nodes(hits)}

    assert passages() == {LIGHT, BOAT}
    pipeline = BertPipeline(index, transformations=[BertNodeParser(64), BlendedEmbedder(model)])
    pipeline.run(documents=[Document(text="It is dark.", id_="a")])
    assert passages() == {"It is dark.", BOAT}
    pipeline.delete(["b"])
    assert passages() == {"It is dark."}


def test_the_settings_of_the_second_releases_parser():
    parser = BertNodeParser.from_json((SECOND / "parser.json").read_text())
    assert (parser.chunk_overlap, parser.sections, parser.join_pages) == (30, False, True)


def test_a_row_has_the_fields_that_it_had(monkeypatch, capsys):
    monkeypatch.chdir(SECOND)
    assert main(["split", "light.md", "--tags"]) == 0
    old, new = json.loads((SECOND / "rows.jsonl").read_text()), json.loads(capsys.readouterr().out)
    assert list(new) == list(old)
    assert new | {"keywords": old["keywords"]} == old
