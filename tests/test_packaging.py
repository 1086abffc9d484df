"""The distribution as it is installed, away from the checkout."""

import os
import subprocess
import sys
import sysconfig

import pytest

import bertchunker
from conftest import ROOT

USE_EVERYTHING = """
import importlib.util, sys
import bertchunker
assert bertchunker.__file__.startswith(sys.argv[1])
assert len(bertchunker.Chunker(8).split("One thing here. Another thing there.")) == 2
assert not {"torch", "transformers", "langchain_core", "llama_index"} & set(sys.modules)
assert importlib.util.find_spec("shared") is None
from langchain_bertchunker import BertTextSplitter
from llama_index_bertchunker import BertNodeParser
assert BertTextSplitter().split_text("Hi.") == BertNodeParser().split_text("Hi.") == ["Hi."]
"""


def test_the_wheel_works_on_its_own(tmp_path):
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # Without `site`, the checkout's editable install is out of sight.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}, "capture_output": True}
    result = subprocess.run([sys.executable, "-S", "-c", USE_EVERYTHING, site], **options)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert len(list(site.glob("*/py.typed"))) == 3
    assert (site / "bertchunker" / "model" / "README.md").is_file()


@pytest.mark.parametrize(
    ("missing", "statement", "extra"),
    [
        ("langchain_text_splitters", "import langchain_bertchunker", "langchain"),
        ("llama_index", "import llama_index_bertchunker", "llama-index"),
        ("torch", "import bertchunker.training", "torch"),
        ("torch", "import bertchunker; bertchunker.Chunker(model='some/checkpoint')", "torch"),
    ],
)
def test_a_missing_extra_gives_the_install_command(missing, statement, extra):
    program = f"import sys; sys.modules[{missing!r}] = None; {statement}"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f'pip install ".[{extra}]"' in result.stderr


def test_splitting_leaves_no_telemetry_behind(tmp_path):
    command = [sys.executable, "-m", "bertchunker", "split", ROOT / "examples" / "lighthouse.md"]
    assert subprocess.check_output(command, env={"HOME": str(tmp_path)})
    assert not list(tmp_path.iterdir())


def test_public_names():
    names = """Boundary Checkpoint Chunk ChunkClassifier Chunker Convention Document Keyword Scorer
        Source Tagger Tags Term TermExtractor ZeroScorer embed_chunks propose_vocabulary read"""
    assert bertchunker.__all__ == names.split()
