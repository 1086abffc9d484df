"""How readily the term extractor finds terms, in its own field and in others."""

from random import Random

import pytest

from bertchunker.learned.labels import Glossary, read_labels
from bertchunker.learned.span_decoding import Eagerness, count_words
from bertchunker.learned.span_fitting import _hold_out
from bertchunker.tagging.analysis import Analysis

GLOSSARY = Glossary({"saddle": True, "rein": True})
RIDING = Analysis("The saddle and the rein were wet. " * 40, "en")
MEDICINE = Analysis("The heart and the liver were sound. " * 40, "en")


def test_eagerness_rises_as_the_glossary_grows_rare():
    eagerness = Eagerness(-1.0, uses_per_word=2 / 7)
    familiar, mixed, new = (
        eagerness.of(analyses, GLOSSARY) for analyses in ([RIDING], [RIDING, MEDICINE], [MEDICINE])
    )
    assert (familiar, mixed, new) == pytest.approx((-1, 0.75, 2.5), abs=0.1)
    assert eagerness.of([Analysis("Hello.", "en")], GLOSSARY) < 0


def test_a_validated_eagerness_holds_for_all_texts():
    assert Eagerness(0.5).of([MEDICINE], GLOSSARY) == 0.5


@pytest.mark.parametrize("seed", range(10))
def test_a_text_that_is_much_of_the_data_is_never_held_out(seed):
    analyses = [RIDING, *(Analysis(f"Saddle number {n} is wet.", "en") for n in range(20))]
    training, validation = _hold_out(read_labels(analyses, ["saddle", "rein"]), Random(seed))
    assert (len(training.analyses), count_words(validation.analyses)) == (19, 10)
