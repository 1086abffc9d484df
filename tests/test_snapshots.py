"""The cuts and tags of a few varied documents. `make snapshots` renews them; review the diff."""

import os

import pytest

from bertchunker import Chunker, Tagger
from conftest import ROOT

DOCUMENTS = [ROOT / "examples" / "lighthouse.md", *sorted((ROOT / "tests/documents").iterdir())]
SIZES = 48, 128, 256


def cuts(text):
    for size in SIZES:
        yield f"chunk_size={size}"
        for chunk in Chunker(size).split(text):
            body = " ".join(chunk.text.split())
            shown = body if len(body) < 64 else f"{body[:30]} … {body[-30:]}"
            path = " > ".join(chunk.headings)
            yield f"  {chunk.start}-{chunk.end} ({chunk.size}) [{path}] {shown}"


def tags(text):
    for size in SIZES[1:]:
        yield f"chunk_size={size}"
        chunks = Chunker(size).split(text)
        for chunk, found in zip(chunks, Tagger().tag(chunks), strict=True):
            yield f"  {chunk.start}-{chunk.end} keywords: {'; '.join(found.keywords)}"
            yield f"    context: {'; '.join(found.context)}".rstrip()


@pytest.mark.parametrize("describe", [cuts, tags])
@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda file: file.name)
def test_snapshot(document, describe):
    found = "".join(f"{line}\n" for line in describe(document.read_text(encoding="utf-8")))
    snapshot = ROOT / "tests" / "snapshots" / f"{document.name}.{describe.__name__}.txt"
    if os.environ.get("RENEW_SNAPSHOTS"):
        snapshot.write_text(found, encoding="utf-8")
    assert found == snapshot.read_text(encoding="utf-8")
