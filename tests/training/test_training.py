import json
import re
from random import Random

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, BertForTokenClassification

from bertchunker import Chunker, ZeroScorer
from bertchunker.cli import main
from bertchunker.evaluation import evaluate_boundaries
from bertchunker.evaluation.corpus import Article, ArticlePart, hold_out, read_articles
from bertchunker.evaluation.rendering import ONE_LINE, render
from bertchunker.networks import loop
from bertchunker.networks.word_edits import edit_words, find_synonyms
from bertchunker.training import Recipe, train
from bertchunker.training.examples import epoch_examples, label
from bertchunker.training.sentence_model import SentenceModel
from conftest import MINILM, ROOT
from promises import Favouring, check_promises


@pytest.fixture(scope="module")
def data(tmp_path_factory, handbook):
    """Markdown in which only the word "Kumquat" tells that a section starts."""
    folder, random = tmp_path_factory.mktemp("data"), Random(0)
    words = re.findall(r"\b[a-z]{4,}\b", handbook)

    def sentence(first):
        return " ".join([first, *random.choices(words, k=4)]) + "."

    def section():
        others = [sentence(random.choice(words).title()) for _ in range(random.randint(2, 6))]
        return "## Part\n\n" + " ".join([sentence("Kumquat"), *others])

    for number in range(16):
        (folder / f"{number}.md").write_text("\n\n".join(section() for _ in range(8)))
    (folder / "plain.txt").write_text(" ".join(sentence("Plain") for _ in range(30)))
    return folder


def quality(data, model):
    return evaluate_boundaries(read_articles(data), model, device="cpu").average_precision


def test_markdown_becomes_blocks(tmp_path):
    file = tmp_path / "a.md"
    file.write_bytes(
        b"\xef\xbb\xbf# A\r\n\r\nOne.\r\n\r\n- item\r\n\r\n## B\r\n```\r\n# x\r\n```\r\n"
    )
    assert read_articles(tmp_path)[0].blocks == (
        ArticlePart("heading", "A"),
        ArticlePart("paragraph", "One."),
        ArticlePart("list_item", "item"),
        ArticlePart("heading", "B", 2),
        ArticlePart("code", "# x"),
    )


def test_the_dev_split_validates_and_the_test_split_is_never_used():
    articles = [Article(split, (), split) for split in ("train", "dev", "test")]
    assert hold_out(articles, 0.5) == (articles[:1], articles[1:2])


def test_labels_follow_every_augmentation(data):
    articles = [article for article in read_articles(data) if article.has_sections]
    recipe = Recipe(word_edits=0.5, stitched=0)
    texts = set()
    for example in epoch_examples(articles * 8, 1, recipe, {"water": ["rain"]}, (), Random(0)):
        document = example.document
        starts = document.starts[example.sections == 1]
        assert len(starts) == 7
        assert all(re.match(r"(?i)(## )?(part|kumquat)", document.text[s:]) for s in starts)
        texts.add(document.text)
    assert len(texts) == 8 * len(articles)


def test_word_edits():
    vectors = np.array([[1, 0], [1, 0.1], [1, 0.2], [1, 0.3], [0, 1]])
    synonyms = find_synonyms(
        {w: n for n, w in enumerate(["rain", "snow", "hail", "mist", "bank"])}, vectors
    )
    assert sorted(synonyms["rain"]) == ["hail", "mist", "snow"]
    edits = {
        edit_words("Then rain fell.", {"rain": ["snow"]}, 0.3, Random(seed)) for seed in range(99)
    }
    assert edits >= {"Then snow fell.", "Then snow rain fell.", "Then fell."}


def test_self_training_keeps_only_what_teachers_agree_on():
    rendering = render(Article("a", (ArticlePart("paragraph", "Now this Next"),)), ONE_LINE)
    example = label(rendering, [Favouring("N"), Favouring("Now")])
    assert np.isnan(example.sections).all()
    assert example.taught == pytest.approx([1, 0, np.nan], abs=0.01, nan_ok=True)


def test_an_interrupted_run_resumes_to_the_same_model(data, tmp_path, monkeypatch, handbook):
    recipe = Recipe(epochs=2, learning_rate=3e-3)
    whole = train(data, tmp_path / "whole", recipe)
    assert quality(data, whole) > 0.95 > quality(data, None)
    check_promises(Chunker(40, model=whole), handbook)

    steps, loss = [], SentenceModel.loss

    def interrupted(self, batch):
        steps.append(None)
        if len(steps) == 20:
            monkeypatch.setattr(loop, "_SECONDS_PER_CHECKPOINT", 0)
        if len(steps) == 22:
            monkeypatch.setattr(loop, "_SECONDS_PER_CHECKPOINT", 60)
            raise KeyboardInterrupt
        return loss(self, batch)

    monkeypatch.setattr(SentenceModel, "loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path / "resumed", recipe)
    assert not (tmp_path / "resumed").exists()
    with pytest.raises(FileExistsError, match="other data or settings"):
        train(data, tmp_path / "resumed", Recipe(seed=1))
    resumed = train(data, tmp_path / "resumed", recipe)
    assert len(steps) < 45
    assert Chunker(model=resumed).boundaries(handbook) == Chunker(model=whole).boundaries(handbook)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["resumed", "whole"]


def test_an_ensemble_from_scratch_teaches_one_model(data, tmp_path):
    common = [str(data), "--base", "scratch", "--epochs", "2"]
    ensemble, student = str(tmp_path / "ensemble"), str(tmp_path / "student")
    assert main(["train", *common, "-o", ensemble, "--members", "2"]) == 0
    assert (
        main(["train", *common, "-o", student, "--teacher", ensemble, "--word-edits", "0.1"]) == 0
    )
    members = sorted((tmp_path / "ensemble").glob("member-*"))
    recipes = [json.loads((member / "training.json").read_text())["recipe"] for member in members]
    assert len({(recipe["seed"], recipe["learning_rate"]) for recipe in recipes}) == 2
    assert quality(data, ensemble) == quality(data, members) > 0.9
    assert quality(data, student) > 0.9 > quality(data, ZeroScorer())
    for file in members[1] / "encoder.onnx", tmp_path / "student" / "encoder.onnx":
        file.write_bytes(file.read_bytes()[:-1] + b"?")
    for folder in ensemble, student:
        with pytest.raises(ValueError, match=r"encoder\.onnx is damaged: it has changed"):
            Chunker(model=folder)


def test_a_token_model_is_an_ordinary_checkpoint(data, tmp_path):
    base = tmp_path / "base"
    AutoModel.from_pretrained(MINILM, num_hidden_layers=1).save_pretrained(base)
    AutoTokenizer.from_pretrained(MINILM).save_pretrained(base)
    recipe = Recipe(architecture="token", base=base, epochs=4, learning_rate=1e-3, stitched=0)
    folder = train(data, tmp_path / "model", recipe)
    _, report = BertForTokenClassification.from_pretrained(folder, output_loading_info=True)
    assert not report["missing_keys"]
    assert quality(data, folder) > 0.9
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    with pytest.raises(ValueError, match=r"model\.safetensors is damaged: it has changed"):
        Chunker(model=folder)


def test_a_base_that_cannot_read_a_window_is_refused(data, tmp_path):
    recipe = Recipe(architecture="token", base=ROOT / "tests/stored/tokens/member-1")
    with pytest.raises(ValueError, match=r"reads \d+ tokens at most, and the windows have 512"):
        train(data, tmp_path / "model", recipe)
    assert not list(tmp_path.iterdir())


def test_early_stopping_keeps_the_best_epoch(tmp_path):
    network = torch.nn.Linear(1, 1)
    scores, weights = iter([0.2, 0.5, 0.4, 0.3, 0.9]), []

    def validate():
        weights.append(network.bias.item())
        return next(scores)

    optimisers = [torch.optim.SGD(network.parameters(), 0.1)]
    run = loop.Loop(
        network, optimisers, lambda *_: [0], lambda _: network.bias.sum(), validate, tmp_path / "c"
    ).run
    assert run(epochs=9, patience=2) == [0.2, 0.5, 0.4, 0.3]
    assert network.bias.item() == weights[1] != weights[3]


def test_bad_runs_are_refused(data, tmp_path):
    with pytest.raises(ValueError, match="at least two documents with headings"):
        train(data / "plain.txt", tmp_path / "model")
    with pytest.raises(FileExistsError, match="choose another name"):
        train(data, data)
    with pytest.raises(ValueError, match="base must be"):
        train(data, tmp_path / "model", Recipe(base="nowhere"))
    with pytest.raises(ValueError, match="epochs must be above 0"):
        Recipe(epochs=0)
    assert not list(tmp_path.iterdir())
