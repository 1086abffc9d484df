"""Token classifiers of the published shapes, made from real encoders with seeded heads."""

import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from transformers import AutoModelForTokenClassification, AutoTokenizer

import published
from bertchunker import Checkpoint, Chunker, Convention, Document, ZeroScorer
from bertchunker.scoring.checkpoints import logit_differences
from bertchunker.scoring.loading import load_scorer, needs_torch
from bertchunker.text.wordpiece import BUILT_IN_FOLDER
from conftest import MINILM
from llama_index_bertchunker import BertNodeParser
from promises import check_promises


def make_checkpoint(base, folder, **config):
    torch.manual_seed(0)
    model = AutoModelForTokenClassification.from_pretrained(base, **config).eval()
    tokenizer = AutoTokenizer.from_pretrained(base)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder, model, tokenizer


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return make_checkpoint(MINILM, tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def exact(bert):
    return Checkpoint(bert[0], precision="fp32")


def logits(model, text):
    return load_scorer(model, "cpu").score([Document(text)])[0]


def word_tokens(tokenizer, text):
    encoding = tokenizer(text, add_special_tokens=False, verbose=False)
    return encoding.input_ids, [encoding.char_to_token(int(s)) for s in Document(text).starts]


@pytest.mark.parametrize("length", [1, 409, 410, 411, 3000])
def test_fp32_scores_equal_the_published_loop(bert, exact, handbook, length):
    _, model, tokenizer = bert
    vocabulary = tokenizer.get_vocab()
    text = " ".join(([word for word in handbook.split() if word in vocabulary] * 20)[:length])
    ids, _ = word_tokens(tokenizer, text)
    assert len(ids) == length
    assert logits(exact, text) == pytest.approx(
        published.token_scores(model, tokenizer, ids), abs=1e-3
    )


@pytest.mark.parametrize("rounded", [False, True], ids=["scores", "ties"])
@pytest.mark.parametrize("limit", [40, 400])
def test_greedy_gives_the_published_cuts(bert, handbook, limit, rounded):
    text = handbook * 3
    ids, tokens = word_tokens(bert[2], text)
    scores = np.random.default_rng(0).normal(size=len(ids)).astype(np.float32)
    scores = scores.round() if rounded else scores

    class Given:
        def score(self, documents):
            return [scores[tokens]]

    chunks = Chunker(limit + 2, model=Given(), selection="greedy").split(text)
    starts = dict(zip(tokens, Document(text).starts, strict=True))
    expected = published.greedy_cuts(scores, limit, set(tokens))
    assert [chunk.start for chunk in chunks[1:]] == [starts[token] for token in expected]


def test_the_default_precision_is_faithful_and_ignores_the_batch(bert, exact, handbook):
    fast = logits(bert[0], handbook)
    assert 0.99 <= np.corrcoef(fast, logits(exact, handbook))[0, 1] < 0.99999
    chunker = Chunker(100, model=str(bert[0]), device="cpu")
    alone = check_promises(chunker, handbook)
    assert list(chunker.split_many([handbook[900:], handbook]))[1] == alone


def test_every_word_is_scored_and_odd_text_is_safe(exact):
    text = "no marks here at all \0 \ud800 [SEP] 今天下雨"
    assert len(Chunker(model=exact).boundaries(text)) == 11
    check_promises(Chunker(4, model=exact), text)
    check_promises(Chunker(4, model=exact), "\0" * 99)


def test_an_ensemble_of_both_kinds(exact, handbook):
    expected = (logits(None, handbook) + logits(exact, handbook)) / 2
    assert logits([None, exact], handbook) == pytest.approx(expected, nan_ok=True)


def test_chonky_marks_the_last_word(tmp_path, handbook):
    folder, model, tokenizer = make_checkpoint(
        "distilbert/distilbert-base-uncased", tmp_path / "chonky_distilbert_base", n_layers=1
    )
    text = handbook * 2
    ids, tokens = word_tokens(tokenizer, text)
    with torch.no_grad():
        output = model(torch.tensor([[101, *ids[:510], 102]])).logits[0, 1:-1]
    expected = (output[:, 1] - output[:, 0])[[token for token in tokens if token < 383]]
    found = logits(Checkpoint(folder, precision="fp32"), text)
    assert found[1 : len(expected) + 1] == pytest.approx(expected.numpy(), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "window", "padded", "marks"),
    [
        ("tim1900/bert-chunker-3.5", 512, True, "first"),
        ("tim1900/bert-chunker-3", 255, False, "first"),
        ("tim1900/bert-chunker-Chinese-2", 512, False, "first"),
        ("mirth/chonky_distilbert_base_uncased_1", 512, False, "last"),
        ("mirth/chonky_modernbert_base_1", 1024, False, "last"),
        ("someone/else", 512, True, "first"),
    ],
)
def test_conventions_by_name(name, window, padded, marks):
    convention = Checkpoint(name).resolve_convention()
    assert (convention.window, convention.padded, convention.marks) == (window, padded, marks)


def test_a_convention_can_be_overridden_and_saved(bert, exact, handbook):
    own = Checkpoint(bert[0], precision="fp32", convention=Convention(64, 8, padded=False))
    assert not np.allclose(logits(own, handbook), logits(exact, handbook), atol=1e-2)
    assert BertNodeParser.from_json(BertNodeParser(model=own).to_json()).model == own
    with pytest.raises(ValueError, match="reads 512 tokens at most"):
        Chunker(model=Checkpoint(bert[0], convention="chonky"))


def test_the_gpu_path_pads_without_changing_scores(bert):
    classify = partial(logit_differences, bert[1])
    windows = [np.array([101, *range(2000, 2000 + length), 102]) for length in (5, 40)]
    for together, window in zip(classify(windows), windows, strict=True):
        assert together == pytest.approx(classify([window])[0], abs=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_half_precision_on_cuda(bert, exact, handbook):
    [half] = load_scorer(bert[0], "cuda").score([Document(handbook)])
    assert np.corrcoef(half, logits(exact, handbook))[0, 1] > 0.999


def test_a_conversion_is_cached_whole(bert, exact, conversion_cache, tmp_path):
    logits(exact, "Text.")
    before = {file: file.stat().st_mtime_ns for file in conversion_cache.iterdir()}
    logits(Checkpoint(shutil.copytree(bert[0], tmp_path / "copy"), precision="fp32"), "Text.")
    assert {file: file.stat().st_mtime_ns for file in conversion_cache.iterdir()} == before
    assert {file.suffix for file in before} == {".onnx"}


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def drop_head(folder):
    weights = load_file(folder / "model.safetensors")
    kept = {name: weight.clone() for name, weight in weights.items() if "classifier" not in name}
    save_file(kept, folder / "model.safetensors")


def pickle_weights(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "config.json").unlink(), "not a token classifier: it has no config.json"),
        (lambda f: (f / "tokenizer.json").unlink(), "no usable tokenizer"),
        (
            lambda f: edit_config(f, architectures=["BertForSequenceClassification"]),
            "but a BertForSeq",
        ),
        (
            lambda f: edit_config(f, id2label=dict(enumerate("abc"))),
            "3 labels; a chunker needs two",
        ),
        (drop_head, "would be random: classifier.bias"),
        (pickle_weights, "model.safetensors"),
    ],
)
def test_a_bad_folder_is_refused(bert, tmp_path, damage, message):
    folder = shutil.copytree(bert[0], tmp_path / "model")
    damage(folder)
    with pytest.raises((OSError, ValueError), match=message):
        Chunker(model=folder)


def test_an_encoder_on_the_hub_is_refused():
    with pytest.raises(ValueError, match="not a token classifier but a BertModel"):
        Chunker(model=Checkpoint(MINILM, revision="main"))


def test_bad_devices_and_precisions_are_named(bert):
    with pytest.raises(ValueError, match="device 'cuda:99' is not available"):
        Chunker(model=bert[0], device="cuda:99")
    with pytest.raises(ValueError, match="fp16 does not run on cpu"):
        Chunker(model=Checkpoint(bert[0], precision="fp16"), device="cpu")


def test_no_network(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match="nor in the cache, and there is no network"):
        Chunker(model="no/such")


def test_scores_that_are_not_finite_are_an_error(exact):
    scorer = load_scorer(exact, "cpu")
    broken = replace(scorer, classify=lambda windows: [np.full(512, np.nan) for _ in windows])
    with pytest.raises(ValueError, match="scores that are not finite"):
        Chunker(4, model=broken).split("Some words, and then some more.")


def test_which_models_need_torch(bert, tmp_path):
    (tmp_path / "ensemble.json").write_text(
        json.dumps({"format_version": 1, "members": [str(bert[0])]})
    )
    assert all(map(needs_torch, ["org/name", Checkpoint("org/name"), [None, bert[0]], tmp_path]))
    assert not any(map(needs_torch, [None, "built-in", [BUILT_IN_FOLDER, ZeroScorer()]]))
