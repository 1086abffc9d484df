"""No document ends a run, and a run that is stopped leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from bertchunker.cli import main
from bertchunker.cli.pool import Pool

FRAGILE = """
import os, signal, sys, time
from bertchunker.cli import main, split

chunk_rows = split.chunk_rows

def fragile(sources, *settings):
    for text in (source.text for source in sources):
        if text == "raise":
            [][0]
        if text == "panic":
            raise BaseException("a panic")
        if text == "exit":
            sys.exit(0)
        if text == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if text == "hang":
            print("hanging", file=sys.stderr, flush=True)
            time.sleep(600)
    return chunk_rows(sources, *settings)

split.chunk_rows = fragile
if __name__ == "__main__":
    sys.exit(main())
"""


@pytest.fixture
def command(tmp_path):
    def make(texts, *flags):
        script, rows = tmp_path / "fragile.py", tmp_path / "rows.jsonl"
        script.write_text(FRAGILE)
        rows.write_text("\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts)))
        return [sys.executable, script, "split", rows, *flags]

    return make


@pytest.mark.parametrize("threads", ["1", "2"])
def test_whatever_a_document_does_it_is_named_and_the_rest_go_on(command, threads):
    texts = ["Good."] * 1100
    texts[3], texts[4], texts[1050], texts[1090] = "raise", "panic", "kill", "exit"
    result = subprocess.run(command(texts, "--threads", threads), capture_output=True, text=True)
    written = [json.loads(line)["source"] for line in result.stdout.splitlines()]
    assert written == [n for n, text in enumerate(texts) if text == "Good."]
    assert result.returncode == 1
    assert [line.partition(", ")[2] for line in result.stderr.splitlines()] == [
        "line 4 (3): IndexError: list index out of range",
        "line 5 (4): BaseException: a panic",
        "line 1051 (1050): it killed the process that worked on it, perhaps for want of memory",
        "line 1091 (1090): SystemExit: 0",
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_run_stops_without_waiting_for_its_workers_and_they_end_too(command, tmp_path, stop):
    output = tmp_path / "out"
    output.mkdir()
    arguments = command(["Good."] * 1100 + ["hang"], "--threads", "2", "-o", output / "a.jsonl")
    # A shell starts a background job with Ctrl-C ignored, and nohup ignores a hang-up.
    listen = None if stop == signal.SIGKILL else partial(signal.signal, stop, signal.SIG_DFL)
    with subprocess.Popen(
        arguments, preexec_fn=listen, process_group=0, stderr=subprocess.PIPE
    ) as process:
        assert process.stderr.readline() == b"hanging\n"
        for _ in range(2):  # Ctrl-C goes to the whole group.
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        # The pipe closes only when the workers have ended too.
        assert process.communicate(timeout=60) == (None, b"")
    if stop != signal.SIGKILL:
        assert (process.returncode, list(output.iterdir())) == (130, [])


def test_the_pool_is_capped_on_windows(monkeypatch):
    assert Pool(abs, 128).size == 128
    monkeypatch.setattr(sys, "platform", "win32")
    assert Pool(abs, 128).size == 61


def test_a_proposed_vocabulary_is_a_file_that_split_reads(tmp_path, capsys):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.md").write_text("The gearboxes are oiled in spring.", encoding="utf-8")
    (docs / "b.docx").write_bytes(b"PK\3\4 cut short")
    assert main(["vocabulary", str(docs), "--size", "1", "-o", str(tmp_path / "terms.txt")]) == 1
    assert "b.docx: it is damaged" in capsys.readouterr().err
    assert (tmp_path / "terms.txt").read_text() == "gearbox\n"
    assert main(["split", str(docs / "a.md"), "--vocabulary", str(tmp_path / "terms.txt")]) == 0
    assert json.loads(capsys.readouterr().out)["keywords"][0] == "gearbox"
