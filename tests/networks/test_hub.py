"""What loading a model sends, as a mock hub on this machine sees it."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from bertchunker.support.downloads import downloads_only
from conftest import ROOT

COMMIT = "c0ffee" + "0" * 34
FOLDER = ROOT / "tests" / "stored" / "classifier" / "member-1"
ENCODER = {file.name: file.read_bytes() for file in FOLDER.iterdir()}
CONFIG = json.loads(ENCODER["config.json"])
PICKLED = {name: ENCODER[name] for name in ENCODER if name != "model.safetensors"} | {
    "pytorch_model.bin": b"never read"
}


def with_config(files, **changes):
    return files | {"config.json": json.dumps(CONFIG | changes).encode()}


REPOSITORIES = {
    "mock/whole": ENCODER,
    "mock/pickled": with_config(
        PICKLED, max_position_embeddings=512, id2label={0: "no", 1: "yes"}, label2id=None
    ),
    "mock/writer": PICKLED | {"config.json": b'{"model_type": "t5"}'},
    "mock/kernel": with_config(ENCODER, attn_implementation="kernels-community/flash-attn2"),
}
LOADS = """
import json, sys

def stay_local(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        print("tried", arguments[0], flush=True)
        raise SystemExit(3)

sys.addaudithook(stay_local)
from transformers import AutoModel
from bertchunker import ChunkClassifier, Chunker, Tagger
from bertchunker.networks.hub import load_network

def tag(method, model):
    return Tagger(method, model=model).extract("The old pump moves water.")

loads = {
    "checkpoint": lambda: Chunker(model="mock/pickled"),
    "fine-tuning": lambda: ChunkClassifier(model="mock/pickled").fit(["a", "b"], [0, 1]),
    "sentence encoder": lambda: tag("embedding", "mock/pickled"),
    "writer": lambda: tag("generative", "mock/writer"),
    "kernel": lambda: load_network(AutoModel, "mock/kernel"),
    "encoder's kernel": lambda: tag("embedding", "mock/kernel"),
    "whole": lambda: tag("embedding", "mock/whole"),
    "folder": lambda: tag("embedding", sys.argv[1]),
    "tokenizer": lambda: Chunker(tokenizer="mock/whole"),
    "unknown": lambda: Chunker(model="mock/unknown"),
}
errors = dict.fromkeys(loads)
for name, load in loads.items():
    try:
        load()
    except (OSError, ValueError) as error:
        errors[name] = str(error)
print(json.dumps(errors))
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path, self.headers["User-Agent"]))
        route = re.fullmatch(r"(?:/api/models)?/(mock/\w+)(?:/(\w+)/\w+/?)?([^?]*).*", self.path)
        files = route and REPOSITORIES.get(route[1])
        content = None
        if files and route[2] == "resolve":
            content = files.get(route[3])
        elif files and route[2] in (None, "revision"):
            content = json.dumps({"id": route[1], "sha": COMMIT}).encode()
        self.send_response(404 if content is None else 200)
        if content is None:
            self.send_header("X-Error-Code", "EntryNotFound" if files else "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{abs(hash(content))}"')
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content or b"")

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """The error of each load, and every request that the hub got."""
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.requests = []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {name: os.environ[name] for name in {"PYTHONPATH"} & set(os.environ)} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HOME": str(tmp_path_factory.mktemp("home")),
        }
        output = subprocess.check_output([sys.executable, "-c", LOADS, FOLDER], env=environment)
        hub.shutdown()
    return json.loads(output), hub.requests


@pytest.mark.parametrize("loader", ["checkpoint", "fine-tuning", "sentence encoder", "writer"])
def test_a_model_without_safetensors_is_an_error(seen, loader):
    assert "it has no model.safetensors" in seen[0][loader]


def test_a_kernel_that_a_config_names_is_left_alone(seen):
    assert seen[0]["kernel"] is seen[0]["encoder's kernel"] is None


def test_sound_models_load_and_an_unknown_one_is_named(seen):
    assert [seen[0][name] for name in ("whole", "folder", "tokenizer")] == [None] * 3
    assert "'mock/unknown': it is neither a folder nor a model" in seen[0]["unknown"]


def test_only_the_files_of_the_named_models_are_asked_for(seen):
    assert len(seen[1]) > 20
    for method, path, agent in seen[1]:
        assert method in ("GET", "HEAD")
        assert re.match(r"(/api/models)?/mock/\w+($|\?|/(resolve|revision|tree)/)", path)
        assert "pytorch_model" not in path
        assert "file_type" not in agent


def test_the_users_own_switches_are_put_back(monkeypatch):
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    before = dict(os.environ)
    with pytest.raises(KeyError), downloads_only():
        raise KeyError
    assert (dict(os.environ), constants.HF_HUB_DISABLE_TELEMETRY) == (before, False)
