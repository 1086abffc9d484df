"""A corpus's own terms, from the tagger's candidates."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import batched
from random import Random

from bertchunker.chunking.chunker import Chunker
from bertchunker.records import Chunk, Source
from bertchunker.support.checks import check_count
from bertchunker.support.workers import batched as weighed
from bertchunker.support.workers import stream
from bertchunker.tagging import rake
from bertchunker.tagging.background import english_usage, salience
from bertchunker.tagging.candidates import Candidates
from bertchunker.tagging.documents import Documents
from bertchunker.tagging.hashing import hash_words
from bertchunker.tagging.languages import resolve_language
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.shortlist import Candidate, shortlists

_PER_CHUNK = 20
_PART = 300  # chunks that are read at once; a longer document counts as several
_MOST_TERMS = 200_000  # in memory; past it, the rarer half is forgotten
_SAMPLE = 3000  # chunks on which it is checked that a term divides the corpus
_MOST_SHARE, _LEAST_SAMPLE = 0.47, 20

type _Key = tuple[str, ...]


@dataclass(slots=True)
class _Term:
    language: str = "en"
    chunks: int = 0
    scores: float = 0
    documents: int = 0
    last_document: int = -1
    spellings: dict[str, int] = field(default_factory=dict)

    @property
    def spelling(self) -> str:
        return max(self.spellings, key=self.spellings.__getitem__)


def propose_vocabulary(
    texts: Iterable[str | Source], size: int = 200, *, language: str | None = None
) -> list[str]:
    """Find the terms that are typical of a corpus, recur in it, and are on at most half its chunks.

    Args:
        texts: Its documents. They are read one batch at a time.
        size: The most terms.
        language: A code such as `"ru"`. By default it is detected.

    Returns:
        The terms, best first, as `Tagger(vocabulary=...)` takes them.

    Raises:
        TypeError: `texts` is one text, or holds something else.
        ValueError: `size` is under 1, or the language is unknown.
    """
    check_count("size", size, 1)
    if isinstance(texts, str | bytes | Source):
        raise TypeError("propose_vocabulary takes an iterable of texts, not one text")
    language = language and resolve_language(language)
    terms: dict[_Key, _Term] = defaultdict(_Term)
    sample: list[tuple[str, str]] = []
    dice, seen = Random(0), 0
    documents = Chunker().split_many(texts)
    parts = enumerate(part for own in documents for part in batched(own, _PART, strict=False))
    groups = filter(None, weighed(parts, lambda part: len(part[1]), _PART, _PART))
    for found in stream(lambda group: list(_candidates(group, language)), groups, 2):
        for document, code, text, candidates in found:
            for candidate in candidates:
                term = terms[candidate.bases]
                term.chunks, term.scores = term.chunks + 1, term.scores + candidate.score
                term.documents += term.last_document != document
                term.last_document, term.language = document, code
                term.spellings[candidate.text] = term.spellings.get(candidate.text, 0) + 1
            if (place := dice.randint(0, seen) if seen >= _SAMPLE else seen) < _SAMPLE:
                sample[place : place + 1] = [(code, text)]
            seen += 1
        if len(terms) > _MOST_TERMS:
            terms = defaultdict(_Term, _commonest(terms, _MOST_TERMS // 2))
    least = 2 if seen >= _LEAST_SAMPLE else 1
    recurring = (each for each in _commonest(terms, 20 * size) if each[1].chunks >= least)
    best = nlargest(size + 100, recurring, key=lambda each: _termhood(*each))
    spelled = list(dict.fromkeys(term.spelling for _, term in best))
    return _dividing(spelled, sample)[:size]


def _candidates(
    group: list[tuple[int, tuple[Chunk, ...]]], language: str | None
) -> Iterator[tuple[int, str, str, list[Candidate]]]:
    """Yield each chunk's document, language, text and best candidates."""
    documents = Documents([chunks for _, chunks in group], language)
    for _, batch in documents.batches(lambda _: None):
        candidates = Candidates(batch)
        found = shortlists(candidates, rake.score(candidates), 1, _PER_CHUNK)
        for owner, text, own in zip(batch.documents.tolist(), batch.texts, found, strict=True):
            yield group[owner][0], batch.analysis.language, text, own


def _commonest(terms: dict[_Key, _Term], count: int) -> list[tuple[_Key, _Term]]:
    return nlargest(count, terms.items(), key=lambda each: each[1].chunks)


def _termhood(bases: _Key, term: _Term) -> float:
    """Weigh how widely the corpus uses a phrase against how common its words are anywhere."""
    words = term.spelling.split()
    rarity, burstiness = salience(hash_words(bases), term.language).mean(axis=1).tolist()
    known = english_usage().words if term.language == "en" else {}
    filler = max(known.get(word.lower(), ("", 0))[1] for word in words) / 100
    is_word, is_acronym = len(words) == 1, words[0].isupper()
    uses = 0.6 * math.log(term.chunks) + 0.3 * math.log(term.documents)
    uses += 0.2 * term.scores / term.chunks
    worth = 2.3 * rarity + 3.3 * burstiness - (2.5 if is_word else 0.8) * filler
    worth += 0.5 * term.spelling.istitle() - 0.3 * (len(words) > 2)
    # Symbols are short, and an acronym goes with any noun.
    return float(uses + worth - (len(term.spelling) < 4 if not is_acronym else 1.5 * (not is_word)))


def _dividing(terms: list[str], sample: list[tuple[str, str]]) -> list[str]:
    if len(sample) < _LEAST_SAMPLE or not terms:
        return terms
    matchers = {code: Matcher(terms, code, strict=True) for code in dict(sample)}
    holders = Counter(
        phrase for code, text in sample for phrase in {m.phrase for m in matchers[code].find(text)}
    )
    return [term for n, term in enumerate(terms) if holders[n] <= _MOST_SHARE * len(sample)]
