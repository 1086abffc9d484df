"""What release 0.1.0 stored still opens, and gives the results that it gave then."""

import json
import shutil
import tarfile

import numpy as np
import pytest
from llama_index.core import Document

from bertchunker import ChunkClassifier, Chunker, Tagger, TermExtractor
from bertchunker.text.wordpiece import BUILT_IN_FOLDER
from conftest import ROOT
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser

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
    [("tokens", TermExtractor), ("classifier", ChunkClassifier)],
)
def test_a_saved_tagger(name, kind):
    found = kind.load(STORED / name).extract_many(RESULTS["texts"])
    for keywords, expected in zip(found, RESULTS[name], strict=True):
        assert {k.text: k.score for k in keywords} == pytest.approx(dict(expected), abs=1e-3)


def test_a_saved_roger_finds_its_glossary_and_ranks_as_it_did():
    # Its other scores may move a little, since some of its features are parts of speech.
    known, _ = TermExtractor.load(STORED / "roger").extract_many(RESULTS["texts"])
    assert [known[0].text, known[0].score] == RESULTS["roger"][0][0]
    _, new = TermExtractor.load(STORED / "roger", threshold=0).predict(RESULTS["texts"])
    assert [term.text for term in new if " " not in term.text] == "asked way failure lung".split()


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
