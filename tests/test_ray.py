"""On a real local Ray, bound to loopback, with usage reports and the dashboard off."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from bertchunker import Chunker, Tagger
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
