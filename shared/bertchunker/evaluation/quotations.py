"""Finding questions' quotations in a user's own documents."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bertchunker.evaluation.question_files import read_question_rows
from bertchunker.evaluation.questions import Question, QuestionSet
from bertchunker.reading.decoding import NoDocumentError
from bertchunker.reading.reader import read
from bertchunker.reading.walking import files_under, is_regular
from bertchunker.support.arrays import Ints
from bertchunker.support.files import StrPath

# What a reader of the rendered page does not see, and so does not quote.
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_PROBLEMS_SHOWN = 3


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
