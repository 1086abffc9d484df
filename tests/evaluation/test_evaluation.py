import json
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sklearn.metrics import average_precision_score

from bertchunker import Chunker
from bertchunker.cli import main
from bertchunker.evaluation import (
    BM25,
    Embedder,
    KeywordText,
    Question,
    QuestionSet,
    WithContext,
    evaluate_boundaries,
    evaluate_keywords,
    evaluate_retrieval,
    paired_difference,
    read_articles,
    read_questions,
    sweep,
)
from bertchunker.evaluation.boundaries import average_precision, calibration_error, window_errors
from bertchunker.evaluation.corpus import Article, ArticlePart
from bertchunker.evaluation.splitters import build_index
from conftest import ROOT
from promises import Favouring

QUESTIONS = ROOT / "examples" / "questions.jsonl"


class InOrder:
    def score(self, chunks, questions):
        return (-np.arange(len(chunks)) for _ in questions)


def test_retrieval_metrics_by_hand():
    # The first two chunks overlap, and hold 10 of the 15 characters of evidence.
    data = QuestionSet(["x" * 50], [Question("?", 0, [(5, 15), (40, 45)])])
    scores = evaluate_retrieval(
        data, lambda _: [(0, 10), (8, 20), (20, 40), (40, 50)], InOrder(), k=2
    )
    assert scores.recall == [10 / 15]
    assert scores.precision == [10 / 22]
    assert scores.iou == [10 / 27]
    assert scores.precision_omega == [15 / 30]
    assert scores.split_evidence == [0.5]


def test_budget_recall_counts_the_last_chunk_pro_rata():
    line = " ".join(["a"] * 398)  # 400 tokens
    text = "\n".join([line] * 3)
    data = QuestionSet([text], [Question("?", 0, [(len(line) + 1, len(line) + 9)])])
    scores = evaluate_retrieval(data, str.splitlines, InOrder())
    assert scores.mean_size == 400
    assert scores.budget_recall == pytest.approx([(0 + 0.25 + 1 + 1) / 4])


def test_a_question_can_search_its_own_document_alone():
    texts, questions = ["one", "two"], [Question("?", 1, [(0, 3)])]
    for within in False, True:
        scores = evaluate_retrieval(
            QuestionSet(texts, questions, within), str.split, InOrder(), k=1
        )
        assert scores.recall == [within]


def test_bm25_by_hand():
    [scores] = BM25().score(["Rain rain", "rain and wind now", "sun"], ["RAIN?"])
    damping = 1.2 * (0.25 + 0.75 * np.array([2, 4]) / (7 / 3))
    assert scores == pytest.approx([*np.log(1.6) * np.array([2, 1]) / np.add([2, 1], damping), 0])


def test_strings_are_traced_to_their_spans():
    def spans(text, chunks):
        index = build_index(lambda _: chunks, [text])
        return list(zip(index.starts.tolist(), index.ends.tolist(), strict=True))

    assert spans("ab ab ab ab", ["ab ab", "ab ab"]) == [(0, 5), (6, 11)]
    assert spans("one two six", ["one two ", "two six"]) == [(0, 7), (4, 11)]
    assert spans("one\n\ntwo", ["one two"]) == [(0, 8)]
    with pytest.raises(ValueError, match="not in its text"):
        spans("one", ["two"])


def test_paired_difference():
    assert paired_difference(np.array([1.0, 4.0]), np.array([0.0, 1.0])) == pytest.approx((2, 1))


def by_characters(limit):
    return RecursiveCharacterTextSplitter(chunk_size=limit, chunk_overlap=0)


def test_a_sweep_matches_mean_sizes(minilm):
    splitters = {"ours": Chunker, "theirs": by_characters}
    ours, theirs = sweep(read_questions(QUESTIONS), splitters, [40], {"minilm": Embedder(minilm)})
    assert theirs.scores.mean_size == pytest.approx(ours.scores.mean_size, rel=0.05)
    assert theirs.limit > 100
    assert ours.scores.recall.mean() > 0.8


def test_the_retrieval_command(capsys, tmp_path):
    plot = tmp_path / "sweep.png"
    flags = [
        "--sizes",
        "40",
        "80",
        "--compare",
        "no-model",
        "test_evaluation:by_characters",
        "--json",
        "--plot",
    ]
    assert main(["evaluate", "retrieval", str(QUESTIONS), *flags, str(plot)]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(rows) == 6
    expected = evaluate_retrieval(read_questions(QUESTIONS), Chunker(40))
    assert rows[0]["iou"] == expected.iou.mean()
    assert rows[1]["gain"] == pytest.approx(rows[1]["budget_recall"] - rows[0]["budget_recall"])
    same_limit = evaluate_retrieval(read_questions(QUESTIONS), by_characters(40))
    gain = same_limit.budget_recall.mean() - rows[0]["budget_recall"]
    assert rows[2]["gain_same_limit"] == pytest.approx(gain)
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "line 2"),
        ('{"id": 1}', "line 2: the field 'text' is missing"),
        (
            '{"text": "ab", "questions": [{"question": "?", "evidence": [[1, 9]]}]}',
            "line 2: the evid",
        ),
        ("", "no questions"),
    ],
)
def test_bad_questions_are_named(tmp_path, line, message):
    file = tmp_path / "questions.jsonl"
    file.write_text(f'\ufeff{{"text": "fine"}}\r\n{line}', encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        read_questions(file)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5))))
def test_average_precision_equals_scikit_learns(pairs):
    truth, scores = map(np.array, zip((True, 2), *pairs, strict=True))
    assert average_precision(truth, scores) == pytest.approx(average_precision_score(truth, scores))


def test_window_errors_and_calibration_by_hand():
    flags = partial(np.array, dtype=bool)
    truth = flags([0, 0, 0, 1, 0, 0, 0])  # Two segments of four, so the window is two.
    assert window_errors(truth, truth) == (0, 0)
    assert window_errors(truth, flags([0, 0, 1, 1, 0, 0, 0])) == pytest.approx((1 / 6, 2 / 6))
    assert calibration_error(flags([1, 0, 0, 0]), np.array([0.5, 0.5, 0.1, 0.1])) == pytest.approx(
        0.05
    )


def test_a_boundary_that_the_model_cannot_see_counts_as_missed():
    def article(first):
        blocks = (
            ArticlePart("paragraph", first),
            ArticlePart("heading", "Gone"),
            ArticlePart("paragraph", "Now on."),
        )
        return Article("a", blocks)

    perfect = evaluate_boundaries([article("One here. Two here.")], Favouring("Now"))
    assert (perfect.average_precision, perfect.f1, perfect.pk) == (1, 1, 0)
    assert evaluate_boundaries([article("One here. No stop")]).average_precision == 0.5


def test_the_boundaries_command_reads_markdown(capsys):
    file = ROOT / "examples" / "lighthouse.md"
    assert main(["evaluate", "boundaries", str(file), "--by", "genre"]) == 0
    scores = evaluate_boundaries(read_articles(file))
    assert f" {100 * scores.average_precision:.1f} " in capsys.readouterr().out.splitlines()[-1]
    assert scores.average_precision > 2 * scores.chance


def test_keyword_scores_are_stemmed_and_pooled(tmp_path, capsys):
    texts = [KeywordText("", ["Solar panel", "roof"]), KeywordText("", ["ставка"], "ru")]
    scores = evaluate_keywords(
        texts, [["solar panels", "solar panel", "sun", "roof"], ["ставку"]], k=2
    )
    assert (scores.precision, scores.recall) == (2 / 3, 2 / 3)
    file = tmp_path / "keywords.jsonl"
    file.write_text('{"text": "The solar panels and a roof.", "keyphrases": ["solar panel"]}')
    assert main(["evaluate", "keywords", str(file), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 2 / 3


def test_context_is_indexed_but_not_counted(handbook):
    plain = build_index(Chunker(130), [handbook])
    with_context = build_index(WithContext(Chunker(130 + 32)), [handbook])
    assert with_context.sizes.tolist() == plain.sizes.tolist()
    assert all("\n\nKeeping a small island" in text for text in with_context.texts)
