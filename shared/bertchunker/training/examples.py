"""An epoch's examples: articles changed, rendered, and labelled by their structure and teachers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from bertchunker.evaluation.corpus import Article
from bertchunker.evaluation.rendering import ONE_LINE, Rendering, render
from bertchunker.networks.word_edits import edit_words
from bertchunker.scoring.protocol import Scorer, checked_scores
from bertchunker.support.arrays import Floats, locate, sigmoid
from bertchunker.text.document import Document
from bertchunker.training.augmentation import drop_passages, random_style, stitch
from bertchunker.training.recipe import Recipe

_LEAST_PARAGRAPHS = 3
_GREATEST_DISAGREEMENT = 0.15


class Example(NamedTuple):
    """A document with labels for each word. NaN means that the truth is unknown."""

    document: Document
    sections: Floats  # 1 where a section starts
    paragraphs: Floats
    taught: Floats  # the teachers' probability that a section starts


def label(rendering: Rendering, teachers: Sequence[Scorer] = ()) -> Example:
    """Turn a rendering's offsets into labels on its words."""
    document = Document(rendering.text)
    count = len(document.starts)
    sections, paragraphs, taught = np.zeros((3, count), np.float32)
    for labels, offsets in (sections, rendering.sections), (paragraphs, rendering.paragraphs):
        labels[locate(document.words.ends, np.array(offsets) + 1).clip(max=count - 1)] = 1
    if not rendering.has_sections:
        sections[:] = np.nan
    if len(rendering.paragraphs) < _LEAST_PARAGRAPHS:
        paragraphs[:] = np.nan
    taught[:] = np.nan
    if teachers:
        logits = np.array([checked_scores(teacher, [document])[0] for teacher in teachers])
        taught[:] = sigmoid(logits.mean(axis=0))
        if not rendering.has_sections:
            taught[np.ptp(sigmoid(logits), axis=0) > _GREATEST_DISAGREEMENT] = np.nan
    return Example(document, sections, paragraphs, taught)


def blend(truth: Floats, taught: Floats) -> Floats:
    """Return the mean of the two targets where both are known, else the one that is."""
    return np.where(
        np.isnan(taught), truth, np.where(np.isnan(truth), taught, (truth + taught) / 2)
    )


def epoch_examples(
    articles: Sequence[Article],
    share: float,
    recipe: Recipe,
    synonyms: Mapping[str, list[str]],
    teachers: Sequence[Scorer],
    random: Random,
) -> Iterator[Example]:
    """Yield `share` of the articles, each in a fresh form, and some stitched ones."""
    chosen = random.sample(articles, max(1, round(share * len(articles))))
    if recipe.damage:
        chosen = [drop_passages(article, random) for article in chosen]
    chosen += [stitch(articles, random) for _ in range(int(recipe.stitched * len(chosen)))]
    for article in chosen:
        if recipe.word_edits:
            blocks = (
                block._replace(text=edit_words(block.text, synonyms, recipe.word_edits, random))
                for block in article.blocks
            )
            article = replace(article, blocks=tuple(blocks))
        rendering = render(article, random_style(random) if recipe.damage else ONE_LINE, random)
        if rendering.text:
            yield label(rendering, teachers if rendering.has_sections or recipe.self_train else ())
