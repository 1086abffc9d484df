"""On a real local Ray, bound to loopback, with usage reports and the dashboard off."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest
from pyarrow import parquet

from bertchunker import Chunker, Tagger, Tags
from bertchunker.cli import main
from bertchunker.cli.on_ray import ray_session


@pytest.fixture
def rows(handbook, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("RAY_worker_niceness", "0")  # Else other tests would starve the actors.
    texts = [handbook[n : n + 5 * (n % 200)] for n in range(600)]
    return [{"id": n, "text": text, "title": "Skerry", "size": -n} for n, text in enumerate(texts)]


@pytest.fixture
def expected(rows, tmp_path, capsys):
    file = tmp_path / "rows.jsonl"
    file.write_text("\n".join(map(json.dumps, rows)))
    main(["split", str(file), "--tags", "--chunk-size", "128", "--threads", "1"])
    return list(map(json.loads, capsys.readouterr().out.splitlines()))


def test_the_output_is_a_single_processs_even_when_an_actor_dies(rows, expected, tmp_path):
    @dataclass
    class Dying:
        """Kills its own actor, once, some way into the job."""

        mark: Path
        calls: int = 0

        def tag(self, chunks, title=None):
            self.calls += 1
            if self.calls == 150 and not self.mark.exists():
                self.mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return Tagger().tag(chunks, title)

    with ray_session():
        import ray

        from bertchunker.distributed import split_dataset

        assert ray.util.get_node_ip_address() == "127.0.0.1"
        documents = ray.data.from_items(rows, override_num_blocks=6)
        tagger = Dying(tmp_path / "died")
        assert split_dataset(documents, Chunker(128), tagger, actors=2).take_all() == expected
    assert tagger.mark.exists()


def test_a_row_that_panics_or_always_kills_its_actor_is_named(rows, tmp_path):
    class Fragile:
        def tag(self, chunks, title=None):
            if chunks[0].text == "Panic.":
                raise BaseException("a panic")
            if chunks[0].text == "Kill.":
                os.kill(os.getpid(), signal.SIGKILL)
            return [Tags([], [])] * len(chunks)

    def log(message):
        with (tmp_path / "log").open("a") as file:
            print(message, file=file)

    texts = "Good.", "Panic.", "Kill.", "Fine."
    with ray_session():
        import ray

        from bertchunker.distributed import split_dataset

        items = [{"id": n, "text": text, "html": text} for n, text in enumerate(texts)]
        documents = ray.data.from_items(items, override_num_blocks=1)
        chunks = split_dataset(documents, None, Fragile(), fields=[], actors=1, on_error=log)
        chunks = chunks.take_all()
    assert [(row["source"], "html" in row) for row in chunks] == [(0, False), (3, False)]
    panic, death = (tmp_path / "log").read_text().splitlines()
    assert panic == "the row with id 1: BaseException: a panic"
    assert death.startswith("the row with id 2: it killed the process")


@pytest.mark.parametrize(
    ("model", "device", "actors", "gpus", "share"),
    [
        ("some/checkpoint", None, None, 2, 0.25),
        ("some/checkpoint", "cuda", 2, 2, 1),
        ("some/checkpoint", None, 5, 2, 0.3333),
        ("some/checkpoint", "cpu", 2, 2, 0),
        ("some/checkpoint", None, 2, 0, 0),
        (None, None, 2, 2, 0),
    ],
)
def test_an_actor_with_a_checkpoint_asks_for_its_share_of_a_gpu(model, device, actors, gpus, share):
    from bertchunker.distributed import _gpu_share

    assert _gpu_share(SimpleNamespace(model=model, device=device), actors, gpus) == share


def test_parquet_in_and_out(rows, expected, tmp_path):
    folder, output = tmp_path / "in", tmp_path / "out"
    folder.mkdir()
    parquet.write_table(pa.Table.from_pylist(rows[:300]), folder / "a.parquet")
    parquet.write_table(pa.Table.from_pylist([*rows[300:], {"id": -1}]), folder / "b.parquet")
    (folder / "c.parquet").write_text("not Parquet")
    command = [sys.executable, "-m", "bertchunker", "split", folder, "--ray", "-o", output]
    result = subprocess.run([*command, "--chunk-size", "128"], capture_output=True, text=True)
    assert parquet.read_table(output).to_pylist() == expected
    assert result.returncode == 1
    assert "c.parquet" in result.stderr
    assert "the row with id -1" in result.stderr
    assert main(["split", str(folder), "--ray", "-o", str(folder)]) == 2
