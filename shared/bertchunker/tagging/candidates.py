"""Candidates: the noun phrases of many chunks at once, merged by base form and counted."""

from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter

import numpy as np

from bertchunker.support.arrays import Bools, Floats, Ints, running_total
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.background import english_usage
from bertchunker.tagging.hashing import MIXER, Groups, sort_hashes
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.parts_of_speech import CAPITAL, DIGIT, SIGN, SMALL
from bertchunker.tagging.phrases import LONGEST, Spans, find_spans
from bertchunker.tagging.roles import CODE_WORD, NAME, OUTSIDE, find_word_roles
from bertchunker.tagging.stop_lists import stop_list
from bertchunker.tagging.tokens import APOSTROPHE, CODE, COLON, DASH, INLINE_CODE, QUOTE

# The stop keeps a mark that opens the next chunk from passing for the end of this one.
_AFTER_A_CHUNK = "\n\n.\n\n"
_LEAST_CERTAINTY = 0.65  # that its first and last words are what they seem
_FILLER, _SELDOM = 0.6, 0.3  # as `_usage` measures them


class Batch:
    """Chunks in one language, read as one analysis. No chunk's words reach into another.

    Args:
        texts: The chunks, each document's together and in order.
        zones: The layout's flags for the characters of each.
        documents: A number for each chunk's document.
        language: Their language.
        banned: Phrases whose words get no role.
    """

    def __init__(
        self,
        texts: Sequence[str],
        zones: Sequence[Ints],
        documents: Sequence[int],
        language: str,
        banned: Matcher | None = None,
    ) -> None:
        self.texts, self.documents = texts, np.array(documents, np.intp)
        self.is_aside = np.zeros(len(texts), bool)
        """The chunks that are not in their document's language."""
        gap = np.zeros(len(_AFTER_A_CHUNK), np.uint8)
        flags = np.concatenate([part for each in zones for part in (each, gap)])
        self.analysis = Analysis(_AFTER_A_CHUNK.join([*texts, ""]), language, flags)
        tokens = self.analysis.tokens
        self.offsets = running_total(np.array([len(text) + len(gap) for text in texts]))
        self.edges = tokens.starts.searchsorted(self.offsets)  # each chunk's first word
        self.sizes = np.diff(self.edges)
        self.chunk_of_word = np.arange(len(texts)).repeat(self.sizes)
        self.words = find_word_roles(self.analysis)
        for start, end, _ in banned.find(self.analysis.text) if banned else ():
            self.words.roles[slice(*self.analysis.words_within(start, end))] = OUTSIDE

    @classmethod
    def of_texts(cls, texts: Sequence[str], language: str, banned: Matcher | None) -> Batch:
        """Read unrelated texts that have no layout."""
        zones = [np.zeros(len(text), np.uint8) for text in texts]
        return cls(texts, zones, range(len(texts)), language, banned)


class Counted:
    """The uses of some keys, grouped by document (`spread`) and within it by chunk (`local`)."""

    def __init__(self, batch: Batch, keys: Ints, places: Ints) -> None:
        chunks = batch.chunk_of_word[places]
        keys = keys + batch.documents.astype(np.uint64)[chunks] * MIXER
        self.order = sort_hashes(keys)
        keys, chunks = keys[self.order], chunks[self.order]
        self.local = Groups.of(keys, chunks)
        self.chunks = chunks[self.local.firsts]
        self.spread = Groups.of(keys[self.local.firsts])

    def in_document(self, values: np.ndarray) -> np.ndarray:
        """Sum a value of each local group over its document."""
        return np.asarray(self.spread.sum(values)[self.spread.members])


class Candidates:
    """A batch's candidates. `kept` picks them from `counted.local`, whose entries are `uses`.

    A phrase that stands only inside longer ones is kept if its chunk repeats it, or its document
    also has it alone. With `nested`, every pair of words is.
    """

    def __init__(self, batch: Batch, nested: bool = False) -> None:
        self.batch = batch
        spans = find_spans(batch.analysis, batch.words)
        self.counted = counted = Counted(batch, spans.keys, spans.firsts)
        self.uses = uses = Spans._make(column[counted.order] for column in spans)
        local, is_code = counted.local, uses.shapes == CODE_WORD
        is_prose = ~is_code
        self.prose_uses = local.sum(is_prose)
        self.document_uses = counted.in_document(self.prose_uses)
        is_recurring = (self.prose_uses > 1) | (self.document_uses > 2)
        # A use inside a longer phrase that recurs counts for that phrase.
        is_free = ~uses.inside(is_recurring[local.members])
        self.free_uses = local.sum(is_free * (1 - is_code / 2))
        lasts = uses.lasts
        ends = batch.words.certainty.take((uses.firsts, lasts))
        self.certainty = local.sum(ends.min(axis=0)) / local.sizes
        is_certain = self.certainty >= _LEAST_CERTAINTY
        firsts, lengths = uses.firsts[local.firsts], uses.lengths[local.firsts]
        self.filler, nouns = _usage(batch, firsts, lengths)
        is_nominal = _ends_in_noun(batch, firsts, lengths, nouns, self.document_uses == 1)
        stands = uses.is_sure & is_prose & (is_certain & is_nominal)[local.members]
        is_verb = np.zeros(len(batch.words.roles), bool)  # and then no noun by itself either
        is_verb[lasts[uses.is_sure & ~is_nominal[local.members]]] = True
        stands &= ~is_verb[lasts]
        self.whole_uses = local.sum(is_free & stands & ~uses.inside(stands))
        is_sure = local.sum(uses.is_sure & is_prose) > 0
        is_backed = counted.in_document(self.whole_uses) > 0
        is_backed |= np.where(is_sure, self.free_uses > 1, self.prose_uses > 0)
        is_kept = (self.whole_uses > 0) | is_backed & is_recurring & (
            self.free_uses > 0
        ) & is_certain
        if nested:
            is_kept |= is_sure & (uses.lengths[local.firsts] == 2)
        if is_code.any():
            is_kept |= local.sum(is_code & _is_identifier(batch)[uses.firsts]) > 0
        # A text may be about a word that every field uses, but then it keeps using it.
        is_kept &= (self.filler < _FILLER) | (self.free_uses > 2) & (nouns > 1 - _SELDOM)
        is_kept &= is_nominal
        first, rest, _ = (
            column[batch.analysis.tokens.ids[firsts]] for column in batch.analysis.shapes
        )
        is_kept &= (first != DIGIT) | (rest & SIGN == 0)  # a version, such as 2.1.0-alpha
        self.kept = np.flatnonzero(is_kept)
        self.chunks = counted.chunks[self.kept]


def _ends_in_noun(
    batch: Batch, firsts: Ints, lengths: Ints, nouns: Floats, is_lone: Bools
) -> Bools:
    """Go by how often the last word is one. "The queen leaves" needs a second use."""
    tokens, lasts = batch.analysis.tokens, firsts + lengths - 1
    ends_in_s = np.array([word[-1] == "s" for word in batch.analysis.words], bool)
    may_be_verb = is_lone & (lengths > 1) & ends_in_s[tokens.ids[lasts]]
    is_noun: Bools = nouns > _SELDOM * (1 + may_be_verb)
    is_noun |= (lengths > 1) & (batch.words.roles[lasts] == NAME)
    is_noun |= tokens.zones[firsts] & (CODE | INLINE_CODE) != 0
    return is_noun


def _usage(batch: Batch, firsts: Ints, lengths: Ints) -> tuple[Floats, Floats]:
    """Return how common all of a phrase is in every field, and how often its last is a noun."""
    known = english_usage().words if batch.analysis.language == "en" else {}
    rows = list(map(known.get, batch.analysis.words, repeat(("", 0, 100))))
    spreads, nouns = (np.frombuffer(bytes(map(itemgetter(n), rows)), "u1") / 100 for n in (1, 2))
    for at in np.flatnonzero(batch.analysis.shapes.is_acronym & (nouns < _SELDOM)).tolist():
        if batch.analysis.words[at] in stop_list("en"):  # "US" is not "us".
            spreads[at], nouns[at] = 0, 1
    words = batch.analysis.tokens.ids[firsts + np.minimum.outer(np.arange(LONGEST), lengths - 1)]
    return spreads[words].min(axis=0), nouns[words[-1]]


def _is_identifier(batch: Batch) -> Bools:
    """Tell the words of code that name something, and are neither keys nor options."""
    tokens, (_, rest, lengths) = batch.analysis.tokens, batch.analysis.shapes
    is_compound = (rest & SMALL != 0) & (rest & (CAPITAL | SIGN) != 0) & (lengths > 3)
    is_key = np.isin(tokens.first_marks[1:], (COLON, QUOTE, APOSTROPHE))
    named: Bools = is_compound[tokens.ids] & ~is_key & (tokens.last_marks[:-1] != DASH)
    return named
