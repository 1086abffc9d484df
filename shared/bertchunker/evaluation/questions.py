"""Texts, with questions and the spans that answer them."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bertchunker.reading.decoding import read_records
from bertchunker.support.files import StrPath


class Question(NamedTuple):
    """A question, the index of its text, and the `(start, end)` spans of its evidence there."""

    text: str
    document: int
    evidence: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class QuestionSet:
    """Texts that share one index. With `within_document`, a question searches its own alone."""

    texts: Sequence[str]
    questions: Sequence[Question]
    within_document: bool = False

    def __post_init__(self) -> None:
        if not self.questions:
            raise ValueError("there are no questions to evaluate with")
        for question in self.questions:
            _check_evidence(question, self.texts[question.document])


def read_questions(path: StrPath, within_document: bool = False) -> QuestionSet:
    """Read JSON lines of `{"text", "questions": [{"question", "evidence": [[start, end]]}]}`."""
    texts: list[str] = []

    def convert(record: dict[str, Any]) -> list[Question]:
        if not isinstance(record["text"], str):
            raise TypeError("text must be a string")
        questions = []
        for entry in record.get("questions", ()):
            spans = [
                (operator.index(start), operator.index(end)) for start, end in entry["evidence"]
            ]
            questions.append(Question(entry["question"].strip(), len(texts), spans))
            _check_evidence(questions[-1], record["text"])
        texts.append(record["text"])
        return questions

    questions = [question for each in read_records(Path(path), convert) for question in each]
    return QuestionSet(texts, questions, within_document)


def _check_evidence(question: Question, text: str) -> None:
    if not question.evidence or not all(0 <= a < b <= len(text) for a, b in question.evidence):
        raise ValueError(
            f"the evidence of {question.text!r} must be spans within its text of {len(text)} "
            f"characters, not {question.evidence}"
        )
