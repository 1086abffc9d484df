"""From a folder to chunks with their pages, through both frameworks."""

import json

import fsspec
import pytest
from langchain_core.documents import Document
from llama_index.core import Document as LlamaDocument
from llama_index.core import SimpleDirectoryReader
from llama_index.core.schema import MetadataMode

import bertchunker.text.document
from bertchunker import Chunker, Tagger, read
from bertchunker.cli import main
from bertchunker.contextual import split_with_context
from langchain_bertchunker import BertKeywordTransformer, BertLoader, BertTextSplitter
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser, BertReader
from pdfs import write_pdf

CITED = "source", "page", "last_page", "time"
pytestmark = pytest.mark.filterwarnings("ignore:.*bad.pdf")


@pytest.fixture
def folder(tmp_path, handbook):
    (folder := tmp_path / "docs").mkdir()
    pages = [[f"The {word} is kept in shed {n}." for n in range(9)] for word in ("oil", "rope")]
    write_pdf(folder / "a.pdf", pages)
    cues = (f"{n}\n00:00:{n:02},500 --> 00:00:59,000\nWe reach buoy {n}.\n\n" for n in range(1, 30))
    (folder / "b.srt").write_text("".join(cues))
    (folder / "bad.pdf").write_text("%PDF-1.4 cut short")
    (folder / "c.md").write_text(handbook)
    (folder / "d.sh").write_text("# Build it\n\nmake all\n\n# Test it\n\nmake test\n" * 9)
    (folder / "e.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    (folder / ".hidden").write_text("Secret.")
    return folder


def cited(text, metadata):
    return text, {key: metadata[key] for key in CITED if key in metadata}


def test_both_frameworks_cut_and_cite_as_the_command_line_does(folder, tmp_path):
    main(["split", str(folder), "--chunk-size", "40", "-o", str(output := tmp_path / "out")])
    rows = [cited(row["text"], row) for row in map(json.loads, output.read_text().splitlines())]
    assert {key for _, row in rows for key in row} == set(CITED)

    loaded = [Document(**json.loads(d.model_dump_json())) for d in BertLoader(folder).load()]
    chunks = BertTextSplitter(40).split_documents(loaded)
    assert [cited(chunk.page_content, chunk.metadata) for chunk in chunks] == rows
    assert {key for chunk in chunks for key in chunk.metadata} == {*CITED, "title"}

    documents = [LlamaDocument.from_json(d.to_json()) for d in BertReader(folder).load_data()]
    nodes = BertNodeParser(40)(documents)
    assert [cited(node.text, node.metadata) for node in nodes] == rows
    assert (
        [d.id_ for d in documents]
        == [d.id for d in loaded]
        == sorted({r["source"] for _, r in rows})
    )
    assert not any('"pages' in node.to_json() for node in nodes)
    assert all(node.get_content(MetadataMode.EMBED) == node.text for node in nodes)
    assert "\npage: 1\n" in nodes[0].get_content(MetadataMode.LLM)


@pytest.mark.parametrize(
    ("kind", "lazily"), [(BertLoader, "lazy_load"), (BertReader, "lazy_load_data")]
)
def test_a_bad_file_is_named_and_stops_nothing(folder, kind, lazily, capsys):
    documents = getattr(loader := kind(folder, exclude="*.sh", show_progress=True), lazily)()
    assert next(documents).metadata["source"].endswith("a.pdf") and not loader.failed
    with pytest.warns(UserWarning, match=r"bad\.pdf: it is damaged"):
        assert len(list(documents)) == 2
    assert (list(loader.failed), loader.skipped) == ([f"{folder}/bad.pdf"], [f"{folder}/e.png"])
    assert "5/5" in capsys.readouterr().err
    for name, error in ("bad.pdf", ValueError), ("missing", FileNotFoundError):
        with pytest.raises(error, match=name):
            list(getattr(kind(folder / name), lazily)())


def test_the_reader_serves_as_a_file_extractor(folder):
    (memory := fsspec.filesystem("memory")).put_file(folder / "a.pdf", "/remote/a.pdf")
    for place in {"input_dir": folder}, {"input_dir": "/remote", "fs": memory}:
        settings = {"required_exts": [".pdf"], "file_extractor": {".pdf": BertReader()}}
        nodes = BertNodeParser(40)(SimpleDirectoryReader(**place, **settings).load_data())
        assert (nodes[0].metadata["page"], nodes[-1].metadata["last_page"]) == (1, 2)
        assert nodes[0].metadata["source"] == f"{place['input_dir']}/a.pdf"


def test_an_edited_text_gets_no_false_pages(folder):
    [document] = BertLoader(folder / "a.pdf").load()
    document.page_content = document.page_content[200:]
    with pytest.warns(UserWarning, match="changed after loading"):
        assert "page" not in BertTextSplitter().split_documents([document])[0].metadata


def test_a_layout_is_read_once_for_cuts_context_and_tags(folder, monkeypatch):
    source, file = read(folder / "c.md"), folder / "c.md"
    loaded, documents = BertLoader(file).load(), BertReader(file).load_data()
    ways = [
        lambda: Tagger().tag([c.chunk for c in next(split_with_context(Chunker(60), [source]))]),
        lambda: main(["split", str(file), "--tags", "-o", str(folder / "out")]),
        lambda: BertKeywordTransformer().transform_documents(
            BertTextSplitter(60, context=True).split_documents(loaded)
        ),
        lambda: BertKeywordExtractor()(BertNodeParser(60)(documents)),
    ]
    lengths, read_layout = [], bertchunker.text.document.read_layout
    monkeypatch.setattr(
        "bertchunker.text.document.read_layout",
        lambda text, *more: lengths.append(len(text)) or read_layout(text, *more),
    )
    for way in ways:
        lengths.clear()
        way()
        assert len([length for length in lengths if length > 99]) == 1
