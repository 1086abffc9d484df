"""A damaged folder is refused with the name of the file, whether or not it has checksums."""

import json
import re
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from bertchunker import Chunker, TermExtractor
from bertchunker.cli import main
from bertchunker.learned.folders import load_tagger
from bertchunker.support.saved_folders import CHECKSUMS_FILE, write_checksums
from bertchunker.text.wordpiece import BUILT_IN_FOLDER
from conftest import ROOT

STORED = ROOT / "tests" / "stored"
MODEL_FILES = "bertchunker.json", "embeddings.npz", "encoder.npz", "encoder.onnx", "tokenizer.json"


def overwrite(file):
    content = bytearray(file.read_bytes())
    middle = len(content) // 2
    content[middle : middle + 64] = b"\xff" * 64
    file.write_bytes(content)


def truncate(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def delete(file):
    file.unlink()


def refused(file):
    return pytest.raises((OSError, ValueError), match=re.escape(str(file)))


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(BUILT_IN_FOLDER, tmp_path / "model")


@pytest.mark.parametrize("damage", [overwrite, truncate, delete])
@pytest.mark.parametrize("name", MODEL_FILES)
def test_each_file_of_a_model_is_verified(model, name, damage):
    damage(model / name)
    with refused(model / name):
        Chunker(model=model)


@pytest.mark.parametrize("damage", [overwrite, truncate])
@pytest.mark.parametrize("name", ["bertchunker.json", "embeddings.npz", "encoder.onnx"])
def test_a_model_without_checksums_ends_the_command(model, name, damage, capsys):
    delete(model / CHECKSUMS_FILE)
    damage(model / name)
    assert main(["split", str(ROOT / "examples" / "lighthouse.md"), "--model", str(model)]) == 2
    output = capsys.readouterr()
    assert not output.out
    assert f"{model / name} is damaged" in output.err


def test_other_line_ends_and_added_files_are_no_damage(model, handbook):
    for file in model.glob("*.json"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (model / "README.md").write_text("Our own notes.")
    (model / ".DS_Store").touch()
    assert Chunker(model=model).split(handbook) == Chunker().split(handbook)


def test_damaged_checksums_are_named(model):
    truncate(model / CHECKSUMS_FILE)
    with refused(model / CHECKSUMS_FILE):
        Chunker(model=model)


def test_an_ensemble_without_its_list_of_members(tmp_path):
    (tmp_path / "ensemble.json").write_text('{"format_version": 1}')
    with pytest.raises(ValueError, match=r"ensemble\.json is damaged: it lacks 'members'"):
        Chunker(model=tmp_path)


@pytest.mark.parametrize("kind", ["roger", "tokens", "classifier"])
def test_each_file_of_a_saved_tagger_is_verified(kind, tmp_path):
    load_tagger(STORED / kind).save(tmp_path)
    for file in [file for file in tmp_path.rglob("*") if file.is_file()]:
        content = file.read_bytes()
        overwrite(file)
        with refused(file):
            load_tagger(tmp_path)
        file.write_bytes(content)
    assert load_tagger(tmp_path).fingerprint() == load_tagger(STORED / kind).fingerprint()


@pytest.mark.parametrize("kind", ["roger", "tokens", "classifier"])
def test_each_key_of_a_tagger_without_checksums_is_needed(kind, tmp_path):
    file = shutil.copytree(STORED / kind, tmp_path / kind) / "tagger.json"
    saved = json.loads(file.read_text())
    for part in saved, saved["settings"], saved["learned"]:
        for key in list(part):
            value = part.pop(key)
            file.write_text(json.dumps(saved))
            with refused(file):
                load_tagger(file.parent)
            part[key] = value


def test_truncated_arrays_of_a_tagger_without_checksums(tmp_path):
    file = shutil.copytree(STORED / "roger", tmp_path / "roger") / "roger.npz"
    truncate(file)
    with refused(file):
        load_tagger(file.parent)


def fill_head(file, value):
    weights = {name: weight.copy() for name, weight in load_file(file).items()}
    weights["classifier.weight"][:] = value
    save_file(weights, file)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.safetensors", truncate),
        ("model.safetensors", lambda file: fill_head(file, np.nan)),
        ("config.json", truncate),
        ("tokenizer.json", truncate),
        ("tokenizer_config.json", truncate),
    ],
)
def test_a_damaged_encoder_without_checksums(name, damage, tmp_path):
    member = shutil.copytree(STORED / "tokens", tmp_path / "tokens") / "member-1"
    damage(member / name)
    with refused(member):
        TermExtractor.load(member.parent)


@pytest.mark.parametrize("kind", ["tokens", "classifier"])
def test_scores_that_are_not_finite_are_an_error(kind, tmp_path):
    folder = shutil.copytree(STORED / kind, tmp_path / kind)
    file = folder / "member-1" / "model.safetensors"
    weights = {name: weight.copy() for name, weight in load_file(file).items()}
    for name in weights:
        if "embeddings.LayerNorm.weight" in name:
            weights[name][:] = 1e30  # Finite, but attention overflows.
    save_file(weights, file)
    write_checksums(folder)
    with pytest.raises(ValueError, match="scores that are not finite"):
        load_tagger(folder).predict(["Chest pain."])
