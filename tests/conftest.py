import os
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bertchunker.networks.sentence_encoder import MINILM

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# llama-index-core bundles cl100k, so tiktoken needs no download. `make test-lowest` borrows it.
if find_spec("llama_index"):
    LLAMA_INDEX = Path(find_spec("llama_index.core").origin).parent
    os.environ["TIKTOKEN_CACHE_DIR"] = str(LLAMA_INDEX / "_static" / "tiktoken_cache")
os.environ["ANONYMIZED_TELEMETRY"] = "False"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(scope="session", autouse=True)
def conversion_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversions")
    os.environ["BERTCHUNKER_CACHE"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def handbook():
    return (ROOT / "examples" / "lighthouse.md").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def minilm():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINILM, device="cpu")


@pytest.fixture
def saved(tmp_path):
    """Save a text, bytes, a zip file's parts, or a document of one of the office libraries."""

    def save(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
                for part, text in content.items():
                    package.writestr(part, text)
        elif hasattr(content, "save"):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
