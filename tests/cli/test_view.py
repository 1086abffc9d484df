import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from bertchunker import Chunker
from bertchunker.cli import main, view
from pdfs import Text, write_pdf

HOSTILE = (
    '# </title><b>Bold\n\n<script>document.title = "ran"</script> <img src=x onerror="alert(1)"> '
    "&amp; \x1b]0;title\x07 \u202egnp\n\n"
)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts, self.is_text = [], [], False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.is_text = ("class", "text") in attributes

    def handle_data(self, data):
        self.texts += [data] * self.is_text
        self.is_text = False


@pytest.fixture
def file(tmp_path, handbook):
    path = tmp_path / "<i>.md"
    path.write_text(HOSTILE + handbook, encoding="utf-8")
    return path


def shown(file):
    texts = [chunk.text for chunk in Chunker(100).split(file.read_text("utf-8"))]
    return [re.sub("[\x1b\x07\u202e]", lambda c: f"\\u{ord(c[0]):04x}", text) for text in texts]


def test_the_terminal_gets_our_colours_and_none_of_the_documents_codes(file, capsys):
    assert main(["view", str(file), "--chunk-size", "100", "--color", "always"]) == 0
    coloured = capsys.readouterr().out
    main(["view", str(file), "--chunk-size", "100"])
    plain = capsys.readouterr().out
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain != coloured
    assert plain.replace("\n", "").isprintable()
    assert "\n".join(re.findall("^│ (.*)", plain, re.MULTILINE)) == "\n".join(shown(file))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_a_browser_shows_the_text_as_text(file, tmp_path):
    page = tmp_path / "page.html"
    assert main(["view", str(file), "--chunk-size", "100", "--html", str(page)]) == 0
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
        --disable-background-networking --disable-component-update""".split()
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    result = subprocess.run(["chromium", *flags, page.as_uri()], capture_output=True, timeout=90)
    seen = Page(result.stdout.decode())
    assert seen.texts == shown(file)
    assert seen.tags.count("svg") == 2
    assert seen.tags.count("bdi") > len(seen.texts)
    assert not {"script", "img", "i", "link"} & set(seen.tags)


def test_an_empty_file_has_a_page_and_the_page_never_replaces_the_file(file, capsys):
    assert main(["view", str(file), "--html", str(file)]) == 2
    file.write_text("")
    assert main(["view", str(file), "--html"]) == 0
    assert "Chunks: 0" in capsys.readouterr().out


def test_the_view_has_the_chunks_that_split_gives(saved, handbook, capsys):
    main(["view", str(saved("a.md", handbook)), "--chunk-size", "128"])
    shown = re.findall(r"score ([\d.]+) · (\d+)-", capsys.readouterr().out)
    assert shown == [(f"{c.score:.2f}", str(c.start)) for c in Chunker(128).split(handbook)]


def test_both_views_show_pages_headings_and_tags(tmp_path, capsys):
    first = [
        Text("Well Manual", 24),
        "",
        Text("Seals", 16),
        "",
        "The rubber seal wears out, and so",
    ]
    file = write_pdf(tmp_path / "a.pdf", [first, ["the rubber seal is changed each spring."]])
    main(["view", str(file)])
    caption, path, *_, tags = capsys.readouterr().out.strip().split("\n")
    assert "pages 1-2" in caption
    assert path.startswith("├ Well Manual")
    assert "rubber seal" in tags
    main(["view", str(file), "--html"])
    page = capsys.readouterr().out
    assert all(part in page for part in ("pages 1-2", "<bdi>Well Manual", '"tag">rubber seal'))


def test_the_page_scores_its_text_once(file, monkeypatch, capsys):
    scorer, lengths = view.load_scorer(None), []

    class Counting:
        def score(self, documents):
            lengths.extend(len(document.text) for document in documents)
            return scorer.score(documents)

    monkeypatch.setattr(view, "load_scorer", lambda *_: Counting())
    assert main(["view", str(file), "--html"]) == 0
    assert lengths == [len(file.read_text("utf-8"))]


def test_a_folder_is_named_as_the_fault(file, capsys):
    assert main(["view", str(file.parent)]) == 2
    assert "is a folder" in capsys.readouterr().err
