import json
import lzma
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
import termios
import tracemalloc
from dataclasses import asdict, fields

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
    expected = [
        {"source": str(file), "headings": list(chunk.headings)}
        | {name: getattr(chunk, name) for name in ("text", "start", "end", "size", "score")}
        for chunk in chunks
    ]
    flags = ["--chunk-size", "300", "--chunk-overlap", "50", "--tokenizer", "len"]
    assert split(file, file, *flags) == (0, expected * 2, "")


FRENCH = "Le café du port ferme à midi. “Déjà ?” dit l’élève — il était très déçu.\n\n" * 9
RUSSIAN = "Маяк стоит на острове. Смотритель каждый вечер зажигает лампу.\n\n" * 9


def jsonl(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n\n" for row in rows)


def command(*arguments):
    return [sys.executable, "-m", "bertchunker", *map(str, arguments)]


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(FRENCH, "utf-8-sig"), (FRENCH, "utf-16"), (FRENCH, "cp1252"), (RUSSIAN, "cp1251")],
    ids=lambda value: value[:9],
)
def test_files_as_people_save_them_give_the_same_chunks(split, tmp_path, name, text, encoding):
    file = tmp_path / name
    content = jsonl({"id": 1, "text": text}) if name.endswith("l") else text
    file.write_bytes(content.encode())
    clean = split(file, "--chunk-size", 64)
    assert all(text[r["start"] : r["end"]] == r["text"] for r in clean[1]) and clean[1]
    file.write_text(content, encoding, newline="\r\n")
    status, records, errors = split(file, "--chunk-size", 64)
    if encoding.startswith("utf"):
        assert (status, records, errors) == clean
    elif name.endswith("l"):
        assert (status, records) == (1, [])
        assert "line 1: it is not utf-8 text; name its encoding with --encoding" in errors
    else:
        assert (status, records) == clean[:2]
        assert f"guessed to be Windows-{encoding[2:]}" in errors
    assert split(file, "--chunk-size", 64, "--encoding", encoding) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"%PDF-1.7\n1 0 obj", "damaged"),
        (bytes(range(256)), "binary"),
        (RUSSIAN.encode() + b"\xff" + RUSSIAN.encode(), "encoding"),
        (300_000_000, "over the limit"),
    ],
    ids=["missing", "pdf", "binary", "damaged", "huge"],
)
def test_a_bad_file_is_named_and_the_rest_goes_on(split, file, content, message):
    bad = file.with_name("bad.txt")
    if content:
        with bad.open("wb") as stream:
            stream.truncate(content) if isinstance(content, int) else stream.write(content)
    status, records, errors = split(bad, file)
    assert (status, records) == (1, split(file)[1])
    assert "bad.txt" in errors
    assert message in errors


def test_rows_pass_their_fields_on_and_bad_ones_are_named(split, tmp_path):
    file = tmp_path / "a.jsonl"
    good = {"url": "u", "body": FRENCH[:29], "score": 5, "text": "x", "more": [1]}
    bad = b'{"body": "cut\n[1]\n{"body": null}\n{}\n{"body": "\xff"}\n'
    file.write_bytes(jsonl(good).encode() + bad + b'{"body": "Last."}')
    status, (first, last), errors = split(file, "--text-field", "body", "--id-field", "url")
    assert (status, first["source"], last["source"]) == (1, "u", f"{file}:8")
    assert (first["text"], first["score"]) == (good["body"], 1.0)
    assert list(first.items())[-4:] == [
        ("url", "u"),
        ("input_score", 5),
        ("input_text", "x"),
        ("more", [1]),
    ]
    assert re.findall(r"a.jsonl, line (\d)", errors) == list("34567")


def test_folders_globs_and_standard_input(split, tmp_path):
    for name in "b.md", "a/c.txt", "a/README", ".git/config", "[x].md":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)

    def texts(path):
        return [record["text"] for record in split(tmp_path / path)[1]]

    assert texts(".") == ["[x].md", "b.md", "a/README", "a/c.txt"]
    assert (texts("**/*.txt"), texts("[x].md")) == (["a/c.txt"], ["[x].md"])
    assert split(tmp_path / "*.pdf")[0] == 1
    piped = subprocess.check_output(command("split", "--jsonl"), input=b'{"id": 7, "text": "Hi."}')
    assert json.loads(piped)["source"] == 7


def test_a_corpus_keeps_its_order_on_many_cores(tmp_path, handbook):
    file = tmp_path / "a.jsonl"
    file.write_text(jsonl(*({"id": n, "text": handbook[n:]} for n in range(400))), "utf-8")
    one, many = (
        subprocess.check_output(command("split", file, "--tags", "--threads", n)) for n in (1, 3)
    )
    assert one == many
    assert len({json.loads(line)["id"] for line in one.splitlines()}) == 400


def test_the_output_is_whole_and_never_an_input(split, file, handbook):
    output, link = file.with_name("out.jsonl"), file.with_name("link.md")
    assert split(file, "-o", output) == (0, [], "")
    written = output.read_bytes()
    assert list(map(json.loads, written.splitlines())) == split(file)[1]
    link.hardlink_to(file)
    for inputs, target in (file, link), (file.parent, output):
        assert "also an input" in split(inputs, "-o", target)[2]
    assert split("missing.md", "-o", output)[0] == 2
    assert (output.read_bytes(), file.read_text("utf-8")) == (written, handbook)


def test_a_terminal_gets_a_progress_bar(file):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run(command("split", file), stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"characters" in os.read(ours, 4096)


def test_every_setting_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        main(["split", "--help"])
    shown = capsys.readouterr().out
    assert all(
        re.search(f"--{field.name.replace('_', '-')}[ ,]", shown) for field in fields(Chunker)
    )
    assert "examples:" in shown


def test_a_bad_setting_is_named(split, file):
    assert split(file, "--chunk-size", 0) == (
        2,
        [],
        "bertchunker: chunk_size must be at least 1, not 0\n",
    )


def test_control_codes_never_reach_the_terminal(file, capsys):
    text = "Red \x1b[31m and \x9b31m \u2028 Привет"
    file.write_bytes(text.encode())
    main(["split", str(file), "--encoding", "utf-8"])
    output = capsys.readouterr().out
    assert output[:-1].isprintable()
    assert json.loads(output)["text"] == text


def test_a_closed_pipe_ends_quietly(file, handbook):
    file.write_text(handbook * 200, encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("split", file, file, file), **pipes) as process:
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


@pytest.mark.parametrize("flags", [["--top-n", 2], ["--language", "klingon", "--no-tags"]])
def test_a_flag_that_would_be_ignored_is_an_error(split, file, flags):
    assert split(file, *flags) == (
        2,
        [],
        f"bertchunker: {flags[0]} would have no effect without --tags\n",
    )


def test_an_embedder_sets_the_tokenizer_and_bounds_the_size(split, file):
    flags = file, "--embedder", "text-embedding-3-small"
    assert split(*flags) == split(file, "--tokenizer", "tiktoken:cl100k_base")
    assert "over the 8191 tokens" in split(*flags, "--chunk-size", 9000)[2]


def test_each_row_is_utf_8_whatever_the_others_are(split, tmp_path):
    start = jsonl({"text": "Plain."}).encode() + b'{"text": "It\x92s"}\n{"pad": "'
    rest = b'", "text": "'.rjust((1 << 20) - len(start) - 1, b"x") + 'über"}'.encode()
    (tmp_path / "A.JSONL.XZ").write_bytes(lzma.compress(start + rest))
    status, rows, errors = split(tmp_path / "A.JSONL.XZ")
    assert (status, [row["text"] for row in rows]) == (1, ["Plain.", "über"])
    assert re.findall(r"line \d", errors) == ["line 3"]


def test_the_output_is_valid_json_or_the_row_is_named(split, tmp_path):
    values = "NaN", "1e400", "-Infinity", "[" * 600 + "]" * 600, "[" * 10**5 + "]" * 10**5, "1"
    file = tmp_path / "a.jsonl"
    file.write_text("".join(f'{{"text": "Hi.", "x": {value}}}\n' for value in values))
    status, rows, errors = split(file)
    assert [json.dumps(row["x"]) for row in rows] == ["null", values[3], "1"]
    assert (status, re.findall(r"line (\d)", errors)) == (1, list("235"))


def test_fields_picks_what_passes_through(split, tmp_path):
    file = tmp_path / "a.jsonl"
    file.write_text(jsonl({"id": 7, "text": "Hi.", "html": "<p>Hi.", "page": 3, "size": 1}))
    [chosen], [bare] = split(file, "--fields", "page,size")[1], split(file, "--fields", "")[1]
    assert chosen == bare | {"page": 3, "input_size": 1}
    assert (bare["source"], list(bare)[-1]) == (7, "headings")


def test_a_long_field_is_not_held_for_each_chunk(tmp_path, handbook):
    file = tmp_path / "a.jsonl"
    file.write_text(jsonl({"text": handbook * 10, "html": "x" * 10**6}))
    tracemalloc.start()
    assert main(["split", str(file), "--chunk-size", "32", "-o", os.devnull]) == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(Chunker(32).split(handbook * 10)) * 10**6 / 4


@pytest.fixture
def folder(tmp_path):
    for name in "a.md", "b.TXT", "drafts/c.md", "guide/deep/d.md":
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(name[name.index(".") - 1])
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("flags", "texts"),
    [
        (["--include", "*.md"], "acd"),
        (["--include", "*.txt", "--include", "guide/**/*.md"], "bd"),
        (["--exclude", "drafts/"], "abd"),
        (["--include", "*.md", "--exclude", "deep", "--exclude", "a.*"], "c"),
        (["--exclude", "in"], "abcd"),
    ],
)
def test_include_and_exclude(split, folder, flags, texts):
    assert "".join(row["text"] for row in split(folder, *flags)[1]) == texts


def test_filters_that_leave_nothing_are_an_error(split, folder):
    assert split(folder, "--include", "*.pdf")[::2] == (
        2,
        "bertchunker: --include and --exclude leave no file to read\n",
    )


def test_what_is_no_document_is_skipped_in_a_folder_but_an_error_by_itself(split, folder):
    (folder / "e.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    (folder / "f.svg").write_text("<svg/>")
    shutil.make_archive(folder / "g", "zip", folder / "guide")
    with (folder / "h.mp4").open("wb") as film:
        film.truncate(10**10)
    os.mkfifo(folder / "pipe")
    status, rows, errors = split(folder)
    assert (status, len(rows), errors.count("\n")) == (0, 4, 1)
    assert all(name in errors for name in ("e.png", "f.svg", "g.zip", "h.mp4", "pipe"))
    assert split(folder / "e.png")[0] == 1
    (folder / "i.pdf").write_text("cut short")
    assert split(folder)[:2] == (1, rows)


def test_a_linked_folder_is_followed_once(split, folder):
    (folder / "guide" / "out").symlink_to(folder / "drafts")
    (folder / "guide" / "again").symlink_to(folder / "drafts")
    (folder / "drafts" / "loop").symlink_to(folder / "guide")
    assert sorted(row["text"] for row in split(folder / "guide")[1]) == ["c", "d"]


@pytest.mark.parametrize(("redirect", "runs"), [(">>", 2), ("| tee", 1)])
def test_the_output_in_the_folder_is_not_read(folder, redirect, runs):
    (folder / "a.md").write_text("Some words. " * 30_000)
    line = f"{shlex.join(command('split', folder, '--threads', 1))} {redirect} {folder}/z.jsonl"
    for _ in range(runs):
        subprocess.run(
            ["sh", "-c", f"ulimit -f 9000; {line}"], check=True, stdout=subprocess.DEVNULL
        )
    sources = {json.loads(row)["source"] for row in (folder / "z.jsonl").read_text().splitlines()}
    assert len(sources) == 4


def test_a_vocabulary_file_tags_in_its_spelling(split, file):
    terms = file.with_name("terms.txt")
    terms.write_text(" Solar PANEL\n\nZeppelin\n", "utf-8-sig", newline="\r\n")
    rows = split(file, "--vocabulary", terms)[1]
    tagged = ["Solar PANEL" in row["keywords"] for row in rows]
    assert any(tagged) and tagged == ["solar panel" in row["text"] for row in rows]
    terms.write_text("\n")
    assert split(file, "--vocabulary", terms)[0] == 2
