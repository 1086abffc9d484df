import json
import subprocess
import sys
from dataclasses import asdict

import pytest

from bertchunker import Chunker, Tagger, Tags
from bertchunker.cli import main


@pytest.fixture
def split(capsys):
    def run(*arguments):
        status = main(["split", *map(str, arguments)])
        output, errors = capsys.readouterr()
        return status, [json.loads(line) for line in output.splitlines()], errors

    return run


@pytest.fixture
def file(tmp_path, handbook):
    path = tmp_path / "handbook.md"
    path.write_bytes(handbook.encode())
    return path


def test_one_object_per_chunk(split, file, handbook):
    chunks = Chunker(300, 50, tokenizer=len).split(handbook)
    expected = [{"source": str(file), **asdict(c), "headings": list(c.headings)} for c in chunks]
    flags = ["--chunk-size", "300", "--chunk-overlap", "50", "--tokenizer", "len"]
    assert split(file, file, *flags) == (0, expected * 2, "")


@pytest.mark.parametrize(
    ("encoding", "flags"), [("utf-8-sig", []), ("utf-16", ["--encoding", "utf-16"])]
)
def test_other_encodings_give_the_same_chunks(split, file, handbook, encoding, flags):
    clean = split(file)
    file.write_bytes(handbook.encode(encoding))
    assert split(file, *flags) == clean


def test_offsets_count_both_characters_of_crlf(split, file, handbook):
    _, clean, _ = split(file)
    text = handbook.replace("\n", "\r\n")
    file.write_bytes(text.encode())
    _, records, _ = split(file)
    assert [r["text"].replace("\r", "") for r in records] == [r["text"] for r in clean]
    assert all(text[r["start"] : r["end"]] == r["text"] for r in records)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), ("café".encode("cp1252"), "not utf-8"), (b"a\0b\0", "binary")],
)
def test_a_bad_file_is_named_and_the_rest_goes_on(split, file, content, message):
    bad = file.with_name("bad.txt")
    if content:
        bad.write_bytes(content)
    status, records, errors = split(bad, file)
    assert (status, records) == (1, split(file)[1])
    assert "bad.txt" in errors
    assert message in errors


def test_a_bad_setting_is_named(split, file):
    assert split(file, "--chunk-size", 0) == (
        2,
        [],
        "bertchunker: chunk_size must be at least 1, not 0\n",
    )


def test_control_codes_never_reach_the_terminal(file, capsys):
    text = "Red \x1b[31m and \x9b31m \u2028 Привет"
    file.write_bytes(text.encode())
    main(["split", str(file)])
    output = capsys.readouterr().out
    assert output[:-1].isprintable()
    assert json.loads(output)["text"] == text


def test_a_closed_pipe_ends_quietly(file, handbook):
    file.write_text(handbook * 200, encoding="utf-8")
    command = [sys.executable, "-m", "bertchunker", "split", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_tags(split, file, handbook, capsys):
    _, records, _ = split(file, "--tags", "--top-n", 2)
    expected = Tagger(top_n=2).tag(Chunker().split(handbook))
    assert [Tags(record["keywords"], record["context"]) for record in records] == expected
    assert main(["tag", str(file), "--stop-phrase", "lamp"]) == 0
    keywords = list(map(asdict, Tagger(stop_phrases=["lamp"]).extract(handbook)))
    assert json.loads(capsys.readouterr().out) == {"source": str(file), "keywords": keywords}
