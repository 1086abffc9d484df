"""The Python in the README, the docs and the examples runs as written."""

import re
import runpy
import shutil

import pytest
from chromadb.api.client import SharedSystemClient

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A block marked `python title=...` needs the reader's own files or models.
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", text):
        titles = re.findall(r"(?m)^#+ (.*)", (page.parent / (link or page.name)).read_text("utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles], (
            anchor
        )
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    SharedSystemClient.clear_system_cache()  # Chroma knows a folder by its relative path.
    for block in BLOCK.findall(text):
        exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize(
    "example", sorted(ROOT.glob("examples/*_retrieval.py")), ids=lambda file: file.name
)
def test_examples_find_the_answer(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for changes in "added=2", "unchanged=2":
        runpy.run_path(str(example), run_name="__main__")
        printed = capsys.readouterr().out
        assert changes in printed
        assert re.search(
            r"handbook.pdf, page \d, Keeping a small island > [^\[]*They arrive in April", printed
        )


def test_the_gapping_examples_grammar_and_metric():
    example = runpy.run_path(str(ROOT / "examples" / "gapping.py"))
    spans = {
        "cR1": [[0, 4]],
        "cV": [[5, 9]],
        "cR2": [],
        "V": [[12, 12]],
        "R1": [[12, 16]],
        "R2": [],
    }
    sentences = [{"class": 1, "spans": spans}, {"class": 0}, {"class": 0}]
    assert example["grammar_of"](sentences) == [[], ["cR1", "cV", ["V@R1"]]]
    found = [spans | {"cV": [[7, 11]]}, spans, {}]
    expected = {"binary": 0.667, "resolution": 0.375, "full": 0.458}
    assert example["official_scores"](sentences, found) == expected
