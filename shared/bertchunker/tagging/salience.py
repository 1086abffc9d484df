"""Context: where a chunk stands in its document, by its labels or the most telling words."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.checks import check_text
from bertchunker.tagging.background import salience
from bertchunker.tagging.candidates import Batch
from bertchunker.tagging.documents import Documents
from bertchunker.tagging.hashing import MIXER, Groups, best_of_groups, sort_hashes
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.roles import ADJECTIVE, NAME, NOUN
from bertchunker.text.characters import encodable
from bertchunker.text.placing import Placed
from bertchunker.text.table_headers import find_headers
from bertchunker.text.titles import is_real_title, markdown_title, plain_title

# A long title would make all of a document's chunks alike to an embedder.
_MOST_TITLE_WORDS = 12  # A longer one gives only its most salient words.
_SALIENT_WORDS = 3
_LONGEST_HEADER = 2000  # characters
_TITLE_LINE = re.compile(r"\s*+([^\W\d][^\r\n|]{0,240}+)(?<![.!?:,;。])(?:\r\n|\r(?!\n)|\n){2}")
_NEIGHBOUR_TERMS = 5
_TERMS_PER_CHUNK = 12
_REACH = 8
_DECAY = 0.7


def find_contexts(placed: Placed, given: str | None, words: SalientWords) -> list[list[str]]:
    """Give each chunk of a document its title, heading path and table header.

    In a document with neither a title nor headings, the words of a chunk's neighbours stand in.
    """
    if not placed.spans:
        return []
    paths, headers = placed.paths, [header.rows for header in find_headers(placed)]
    title = _choose_title(given, placed.source.text[slice(*placed.spans[0])], paths[0])
    has_labels = bool(title) or any(paths)
    contexts = []
    for index, (path, header) in enumerate(zip(paths, headers, strict=True)):
        terms = []
        for depth, label in enumerate(filter(None, (title, *path))):
            is_long_title = label.count(" ") >= _MOST_TITLE_WORDS and (depth == 0 or label == title)
            is_whole = not (is_long_title or words.is_banned(label))
            terms += [label] if is_whole else words.of_label(label, index)[:_SALIENT_WORDS]
        for row in header:
            cells = row[:_LONGEST_HEADER].split(" | ")
            terms.append(" | ".join(cell for cell in cells if not words.is_banned(cell)))
        terms += [] if has_labels or header else words.around(index)
        contexts.append(list({term.lower(): encodable(term) for term in terms if term}.values()))
    return contexts


def _choose_title(given: str | None, first: str, first_path: tuple[str, ...]) -> str:
    if given is not None and (not check_text(given) or is_real_title(given)):
        return plain_title(given)
    # The first heading of a page leads its paths already, unless it is only a plain line.
    line = _TITLE_LINE.match(first)
    title = markdown_title(line[1]) if line else ""
    return title if is_real_title(title) and first_path[:1] in ((), (title,)) else ""


class _Weighed(NamedTuple):
    """Each chunk's distinct words, by chunk."""

    chunks: Ints
    ids: Ints
    weights: Floats


class Terms:
    """The content words of a batch, weighed on demand by their uses in a chunk and their rarity."""

    def __init__(self, batch: Batch) -> None:
        # It keeps little of the batch, since a long document has many.
        roles, analysis = batch.words.roles, batch.analysis
        kept = np.flatnonzero((roles == NOUN) | (roles == NAME) | (roles == ADJECTIVE))
        self._chunks = batch.chunk_of_word[kept].astype(np.int32)
        self._ids = analysis.tokens.ids[kept].astype(np.int32)
        self._edges = self._chunks.searchsorted(np.arange(len(batch.texts) + 1, dtype=np.int32))
        self._keys, self._spellings = analysis.keys, analysis.tokens.spellings
        self._documents, self._language = batch.documents, analysis.language
        self._best: list[list[tuple[int, str]]] = []
        self._around: list[list[str]] = []

    def keys(self, chunk: int) -> set[int]:
        """Return the keys of a chunk's words."""
        return set(self._keys[self._ids[self._edges[chunk] : self._edges[chunk + 1]]].tolist())

    def salient(self, chunk: int) -> list[tuple[int, str]]:
        """Return the keys and spellings of a chunk's most salient words, the best first."""
        if not self._best:
            words = self._weigh()
            best = best_of_groups(words.chunks, np.log(words.weights), _TERMS_PER_CHUNK)
            ids = words.ids[best]
            pairs = zip(self._keys[ids].tolist(), self._spell(ids), strict=True)
            self._best = self._by_chunk(list(pairs), words.chunks[best])
        return self._best[chunk]

    def around(self, chunk: int) -> list[str]:
        """Return the most salient words of a chunk's neighbours that it lacks itself."""
        self._around = self._around or self._find_around()
        return self._around[chunk]

    def _group(self, chunks: Ints, ids: Ints) -> tuple[Ints, Groups]:
        keys = self._keys[ids] + chunks.astype(np.uint64) * MIXER
        order = sort_hashes(keys)
        return order, Groups.of(keys[order])

    def _weigh(self) -> _Weighed:
        order, groups = self._group(self._chunks, self._ids)
        uses = np.zeros(len(order), np.intp)
        uses[order[groups.firsts]] = groups.sizes
        firsts = np.flatnonzero(uses)
        rarity, burstiness = salience(self._keys, self._language)
        ids = self._ids[firsts]
        weights = (1 + np.log(uses[firsts])) * ((0.01 + rarity) * (0.2 + burstiness))[ids]
        return _Weighed(self._chunks[firsts], ids, weights)

    def _find_around(self) -> list[list[str]]:
        own = self._weigh()
        best = best_of_groups(own.chunks, np.log(own.weights), _TERMS_PER_CHUNK)
        steps = np.array([*range(-_REACH, 0), *range(1, _REACH + 1)])
        documents = np.pad(self._documents, _REACH, constant_values=-1)
        sources = own.chunks[best]
        is_near = documents[sources[:, None] + steps + _REACH] == self._documents[sources, None]
        rows, columns = is_near.nonzero()
        # A chunk's own words come first in their groups, which marks those groups.
        chunks = np.concatenate((own.chunks, sources[rows] + steps[columns]))
        ids = np.concatenate((own.ids, own.ids[best][rows]))
        weights = np.concatenate(
            (own.weights, own.weights[best][rows] * (_DECAY ** abs(steps))[columns])
        )
        order, groups = self._group(chunks, ids)
        is_lacking = order[groups.firsts] >= len(own.ids)
        firsts, totals = order[groups.firsts[is_lacking]], groups.sum(weights[order])[is_lacking]
        totals = np.bincount(firsts, totals)
        firsts = np.flatnonzero(totals)  # in an order that the rest of the batch has no part in
        chosen = firsts[best_of_groups(chunks[firsts], np.log(totals[firsts]), _NEIGHBOUR_TERMS)]
        return self._by_chunk(self._spell(ids[chosen]), chunks[chosen])

    def _spell(self, ids: Ints) -> list[str]:
        return list(map(self._spellings.__getitem__, ids.tolist()))

    def _by_chunk[Item](self, items: list[Item], chunks: Ints) -> list[list[Item]]:
        edges = chunks.searchsorted(np.arange(len(self._documents) + 1)).tolist()
        return [items[start:stop] for start, stop in pairwise(edges)]


class Labels:
    """The salient words of titles and headings, all read when the first is asked for."""

    def __init__(self, labels: Sequence[str], language: str, banned: Matcher | None) -> None:
        self._unread, self._language, self._banned = list(labels), language, banned
        self._salient: dict[str, list[tuple[int, str]]] = {}
        self._is_banned: dict[str, bool] = {}

    def is_banned(self, label: str) -> bool:
        """Tell whether a label holds a stop phrase."""
        if self._banned and label not in self._is_banned:
            self._is_banned[label] = any(self._banned.find(label))
        return self._is_banned.get(label, False)

    def salient(self, label: str) -> list[tuple[int, str]]:
        """Return the keys and spellings of a label's words, the most salient first."""
        if label not in self._salient:
            labels, self._unread = list(dict.fromkeys([label, *self._unread])), []
            terms = Terms(Batch.of_texts(labels, self._language, self._banned))
            self._salient |= {each: terms.salient(number) for number, each in enumerate(labels)}
        return self._salient[label]


# For each chunk's number among several documents, its batch and its number there.
type Located = dict[int, tuple[Terms, int]]


class SalientWords:
    """What context asks about the words of one document's chunks. They are read only at need."""

    def __init__(self, labels: Labels, chunks: range, locate: Callable[[], Located]) -> None:
        self._labels, self._chunks, self._locate = labels, chunks, locate

    def is_banned(self, label: str) -> bool:
        """Tell whether a title or heading holds a stop phrase."""
        return self._labels.is_banned(label)

    def of_label(self, label: str, chunk: int) -> list[str]:
        """Return the words of a title or heading that a chunk lacks, the most salient first."""
        own = Terms.keys(*self._locate()[self._chunks[chunk]]) if len(self._chunks) > 1 else ()
        return [word for key, word in self._labels.salient(label) if key not in own]

    def around(self, chunk: int) -> list[str]:
        """Return the most salient words of a chunk's neighbours that it lacks itself."""
        return Terms.around(*self._locate()[self._chunks[chunk]]) if len(self._chunks) > 1 else []


def salient_words(
    documents: Documents,
    titles: Sequence[str | None],
    locate: Callable[[], Located],
    banned: Callable[[str], Matcher | None],
) -> list[SalientWords]:
    """Return the words of each document."""
    paths = (path for placed in documents.placed for path in placed.paths)
    labels = [*filter(None, titles), *dict.fromkeys(title for path in paths for title in path)]
    labels_in = cache(lambda language: Labels(labels, language, banned(language)))
    return [
        SalientWords(labels_in(language), range(*span), locate)
        for language, span in zip(documents.main_languages, pairwise(documents.edges), strict=True)
    ]
