"""Texts, with questions and the spans that answer them."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bertchunker.reading.decoding import read_records
from bertchunker.support.files import StrPath


class Question(NamedTuple):
    """A question, and where its answer stands.

    Attributes:
        text: The question.
        document: The index of the text that answers it.
        evidence: `(start, end)` spans of that text.
    """

    text: str
    document: int
    evidence: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class QuestionSet:
    """Texts that share one index, and questions about them.

    Attributes:
        texts: The documents.
        questions: At least one.
        within_document: Whether a question searches only its own text.

    Raises:
        ValueError: There are no questions, or some evidence lies outside its text.
    """

    texts: Sequence[str]
    questions: Sequence[Question]
    within_document: bool = False

    def __post_init__(self) -> None:
        if not self.questions:
            raise ValueError("there are no questions to evaluate with")
        for question in self.questions:
            _check_evidence(question, self.texts[question.document])


def read_questions(path: StrPath, within_document: bool = False) -> QuestionSet:
    """Read JSON lines of `{"text", "questions": [{"question", "evidence": [[start, end]]}]}`.

    Args:
        path: The file, which may be xz-compressed.
        within_document: Whether a question searches only its own text.

    Returns:
        The texts and their questions.

    Raises:
        ValueError: A line is bad, and is named; or there are no questions.
    """
    rows = list(read_records(Path(path), _convert))
    questions = [q._replace(document=at) for at, (_, own) in enumerate(rows) for q in own]
    return QuestionSet([text for text, _ in rows], questions, within_document)


def _convert(record: dict[str, Any]) -> tuple[str, list[Question]]:
    if "question" in record and "text" not in record:
        raise ValueError("a question with a quotation needs its documents; give their folder too")
    if not isinstance(record["text"], str):
        raise TypeError("text must be a string")
    questions = []
    for entry in record.get("questions", ()):
        spans = [(operator.index(start), operator.index(end)) for start, end in entry["evidence"]]
        questions.append(Question(entry["question"].strip(), 0, spans))
        _check_evidence(questions[-1], record["text"])
    return record["text"], questions


def _check_evidence(question: Question, text: str) -> None:
    if not question.evidence or not all(0 <= a < b <= len(text) for a, b in question.evidence):
        raise ValueError(
            f"the evidence of {question.text!r} must be spans within its text of {len(text)} "
            f"characters, not {question.evidence}"
        )
