"""Questions with quotations, from CSV as spreadsheets save it, or from JSON lines."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from bertchunker.reading.decoding import is_jsonl, open_bytes, read_rows
from bertchunker.reading.delimited import csv_rows
from bertchunker.reading.reader import read

_FIELDS = {
    **dict.fromkeys(["question", "questions", "query"], "question"),
    **dict.fromkeys(["evidence", "quotation", "quote"], "evidence"),
    **dict.fromkeys(["document", "file"], "document"),
}


class QuestionRow(NamedTuple):
    """A question with its quotations. `document` is empty where the row names none."""

    question: str
    quotations: list[str]
    document: str


def read_question_rows(path: Path) -> Iterator[tuple[int, QuestionRow | ValueError]]:
    """Yield the line number of each row, with the row or the error that names it."""
    if is_jsonl(path.name):
        with open_bytes(path) as stream:
            yield from read_rows(stream, str(path), _convert)
    else:
        yield from _csv_rows(read(path, raw=True).text, str(path))


def _field(name: str) -> str | None:
    return _FIELDS.get(name.strip().lower())


def _convert(record: Mapping[str, Any]) -> QuestionRow:
    fields = {_field(name): value for name, value in record.items() if value}
    question, evidence, document = (
        fields.get(name, "") for name in ("question", "evidence", "document")
    )
    quotations = evidence if isinstance(evidence, list) else [evidence]
    if not all(isinstance(value, str) for value in [question, document, *quotations]):
        raise ValueError("its question, its quotations and its document must be strings")
    if not all(map(str.strip, [question, *quotations])):
        raise ValueError("it needs both a question and evidence")
    return QuestionRow(" ".join(question.split()), quotations, document.strip())


def _csv_rows(text: str, name: str) -> Iterator[tuple[int, QuestionRow | ValueError]]:
    rows = csv_rows(text)
    headers = (row for _, row in rows if {"question", "evidence"} <= set(map(_field, row)))
    if not (header := next(headers, None)):
        raise ValueError(f"{name} needs a header with the columns 'question' and 'evidence'")
    if sum(_field(cell) in ("question", "evidence") for cell in header) > 2:
        raise ValueError(f"{name} has two columns of questions or of evidence")
    for number, cells in rows:
        try:
            if "".join(cells[len(header) :]).strip():
                raise ValueError("it has too many cells; quote a cell that holds the delimiter")
            if "".join(cells).strip() and cells != header:
                yield number, _convert(dict(zip(header, cells, strict=False)))
        except ValueError as error:
            yield number, ValueError(f"{name}, line {number}: {error}")
