"""Questions with quotations, and finding those in a user's own documents."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bertchunker.evaluation.questions import Question, QuestionSet
from bertchunker.reading.decoding import NoDocumentError, is_jsonl, open_bytes, read_rows
from bertchunker.reading.delimited import csv_rows
from bertchunker.reading.reader import read
from bertchunker.reading.walking import files_under, is_regular
from bertchunker.support.arrays import Ints
from bertchunker.support.files import StrPath

# What a reader of the rendered page does not see, and so does not quote.
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_PROBLEMS_SHOWN = 3
_FIELDS = {
    **dict.fromkeys(["question", "questions", "query"], "question"),
    **dict.fromkeys(["evidence", "quotation", "quote"], "evidence"),
    **dict.fromkeys(["document", "file"], "document"),
}


class QuotedQuestions(NamedTuple):
    """The questions whose evidence was found, and a message for each thing that was left out."""

    data: QuestionSet
    problems: list[str]


def read_quoted_questions(
    path: StrPath, documents: StrPath | Iterable[StrPath], within_document: bool = False
) -> QuotedQuestions:
    """Read questions whose evidence is a quotation, and find each quotation in the documents.

    Only letters and digits must match, in any case. Rows with the same question and document are
    one question with several quotations.

    Args:
        path: A CSV or JSONL file with `question`, `evidence` and, if wanted, `document`.
        documents: Files and folders, of any kind that `read` takes. Pictures are passed over.
        within_document: Whether a question searches only the document that holds its evidence.

    Returns:
        The questions, and `problems`: each bad row, each document that cannot be read, and each
        quotation that is found nowhere or in several places.

    Raises:
        ValueError: The file lacks those columns, or no quotation is found.
        OSError: The file or one of `documents` does not exist.
    """
    rows = list(read_question_rows(Path(path)))
    problems, texts = [], []
    for file in _files(documents, Path(path)):
        try:
            texts.append(_Text(file, read(file).text))
        except NoDocumentError:
            continue
        except (OSError, ValueError) as error:
            problems.append(str(error))
    evidence = defaultdict(list)
    for number, row in rows:
        if isinstance(row, ValueError):
            problems.append(str(row))
            continue
        for quotation in row.quotations:
            try:
                document, span = _locate(quotation, row.document, texts)
                evidence[row.question, document].append(span)
            except ValueError as error:
                problems.append(f"{path}, line {number}: {error}")
    if problems and not evidence:
        raise ValueError(f"no quotation was found: {'; '.join(problems[:_PROBLEMS_SHOWN])}")
    questions = [Question(*key, spans) for key, spans in evidence.items()]
    data = QuestionSet([each.text for each in texts], questions, within_document)
    return QuotedQuestions(data, problems)


def _files(documents: StrPath | Iterable[StrPath], questions: Path) -> list[Path]:
    paths = map(Path, [documents] if isinstance(documents, str | os.PathLike) else documents)
    files = {
        file.resolve(): file
        for path in paths
        for file in (files_under(path) if path.resolve(strict=True).is_dir() else [path])
    }
    return [
        file for real, file in files.items() if is_regular(file) and real != questions.resolve()
    ]


class _Text:
    """A text as its letters and digits alone, in lower case and without accents."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self._seen = _LINK_TARGET.sub(lambda found: " " * len(found[0]), text)
        self._table = {
            ord(c): "".join(filter(str.isalnum, unicodedata.normalize("NFKD", c).casefold()))
            for c in set(self._seen)
        }
        self.letters = self._seen.translate(self._table)

    def is_named(self, name: str) -> bool:
        """Tell whether `name` is the end of the file's path, with or without its suffix."""
        ending, path = "/" + Path(name.replace("\\", "/")).as_posix().lstrip("/"), self.path
        names = (each.absolute().as_posix() for each in (path, path.with_suffix("")))
        return any(_folded(each).endswith(_folded(ending)) for each in names)

    def spans(self, letters: str) -> Iterator[tuple[int, int]]:
        """Yield each span of the text that has these letters."""
        at = self.letters.find(letters)
        while letters and at >= 0:
            first, last = self._totals.searchsorted([at + 1, at + len(letters)]).tolist()
            yield first, last + 1
            at = self.letters.find(letters, at + len(letters))

    @cached_property
    def _totals(self) -> Ints:
        lengths = (len(self._table[ord(character)]) for character in self._seen)
        return np.fromiter(lengths, np.int32, len(self._seen)).cumsum()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _locate(quotation: str, name: str, texts: Sequence[_Text]) -> tuple[int, tuple[int, int]]:
    """Return the index of the one text that holds a quotation, and its span there."""
    among = [index for index, text in enumerate(texts) if not name or text.is_named(name)]
    if not among:
        raise ValueError(f"there is no document {name!r}" if name else "there are no documents")
    letters = _Text(Path(), quotation).letters
    places = [(index, span) for index in among for span in texts[index].spans(letters)]
    exact = [(i, (a, b)) for i, (a, b) in places if texts[i].text[a:b] in quotation]
    if len(places := exact or places) == 1:
        return places[0]
    shown = f"the quotation {quotation.strip()!r:.80}"
    if not places:
        raise ValueError(f"{shown} is not in {name or 'any document'}")
    files = list(dict.fromkeys(texts[index].path.name for index, _ in places))[:_PROBLEMS_SHOWN]
    raise ValueError(
        f"{shown} is in {len(places)} places ({', '.join(files)}); quote more, or name its document"
    )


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
