"""How well extracted keywords match those that people gave."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import Stemmer

from bertchunker.reading.decoding import read_records
from bertchunker.support.checks import check_count
from bertchunker.support.files import StrPath
from bertchunker.tagging.languages import resolve_language, stems_of
from bertchunker.text.characters import encodable


class KeywordText(NamedTuple):
    """A text with its true keyphrases."""

    text: str
    keyphrases: Sequence[str]
    lang: str = "en"
    split: str | None = None


@dataclass(frozen=True)
class KeywordScores:
    """Shares from 0 to 1, with counts pooled over the texts."""

    documents: int
    precision: float
    recall: float
    f1: float


def read_keyword_texts(path: StrPath, split: str | None = None) -> list[KeywordText]:
    """Read JSON lines of `{"text", "keyphrases": [...], "lang", "split"}`."""

    def convert(record: dict[str, Any]) -> KeywordText:
        text, phrases = record["text"], record["keyphrases"]
        if not (isinstance(phrases, list) and all(isinstance(s, str) for s in [text, *phrases])):
            raise TypeError("text must be a string, and keyphrases a list of strings")
        return KeywordText(
            text, phrases, resolve_language(record.get("lang", "en")), record.get("split")
        )

    return [text for text in read_records(Path(path), convert) if split in (None, text.split)]


def match_key(phrase: str, language: str) -> tuple[str, ...]:
    """Return what two phrases must share to match. English uses Porter's stems, as papers do."""
    words = re.findall(r"[\w+#]+", encodable(phrase).lower())
    return tuple(
        Stemmer.Stemmer("porter").stemWords(words)
        if language == "en"
        else stems_of(words, language)
    )


def evaluate_keywords(
    texts: Sequence[KeywordText], predictions: Iterable[Iterable[Any]], k: int = 10
) -> KeywordScores:
    """Score the first `k` distinct predictions for each text: strings or `Keyword`s, best first."""
    check_count("k", k, 1)
    hits = predicted = expected = 0
    for text, keywords in zip(texts, predictions, strict=True):
        keys = (match_key(getattr(keyword, "text", keyword), text.lang) for keyword in keywords)
        found = set(list(dict.fromkeys(keys))[:k])
        truth = {match_key(phrase, text.lang) for phrase in text.keyphrases}
        hits, predicted, expected = (
            hits + len(found & truth),
            predicted + len(found),
            expected + len(truth),
        )
    if not expected:
        raise ValueError("there are no keyphrases to evaluate with")
    return KeywordScores(
        len(texts), hits / max(predicted, 1), hits / expected, 2 * hits / (predicted + expected)
    )
