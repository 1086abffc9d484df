"""Changed copies of articles. Changes stay inside blocks, so the labels cannot slip."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from bertchunker.evaluation.corpus import Article, ArticlePart
from bertchunker.evaluation.rendering import ONE_LINE, UNPUNCTUATED, Style

_STYLES = {
    ONE_LINE: 54,
    Style(headings="plain"): 3,
    Style("\n\n", "markdown"): 8,
    Style("\n\n", "plain"): 4,
    Style("\n", "plain"): 4,
    Style("\n\n"): 6,
    Style("\n"): 7,
    Style("\n", "plain", width=72): 3,
    Style("\n\n", "plain", width=90): 2,
    UNPUNCTUATED: 9,
}


def random_style(random: Random) -> Style:
    """Pick a layout, and damage to its breaks, case and punctuation."""
    [style] = random.choices(list(_STYLES), list(_STYLES.values()))
    # With every heading and break in sight, the model would have no reason to read the text.
    style = replace(
        style, lost_headings=random.choice((0, 0.3, 0.6)), lost_breaks=random.choice((0, 0.2, 0.6))
    )
    if random.random() < 0.05:
        style = replace(style, lower_case=True)
    if random.random() < 0.05 and style.punctuation == "kept":
        style = replace(style, punctuation="spaced")
    return style


def drop_passages(article: Article, random: Random) -> Article:
    """Sometimes leave out lists, tables and code, as many exports do."""
    if random.random() < 0.5:
        return article
    kept = tuple(b for b in article.blocks if b.kind in ("heading", "paragraph", "turn"))
    return replace(article, blocks=kept)


def stitch(articles: Sequence[Article], random: Random) -> Article:
    """Join excerpts of unrelated articles: topic changes that no opening phrase announces."""
    lang = random.choice(articles).lang
    blocks: list[ArticlePart] = []
    for article in random.choices(articles, k=24):
        prose = [block for block in article.blocks if block.kind in ("paragraph", "turn")]
        if article.lang != lang or not prose:
            continue
        blocks.append(ArticlePart("heading", ""))
        room = random.randint(300, 1800)
        start = random.choice((0, *random.choices(range(len(prose)), k=3)))
        for block in prose[start:]:
            end = block.text.find(". ", room) + 1 or len(block.text)
            blocks.append(ArticlePart(block.kind, block.text[:end]))
            room -= end
            if room <= 0:
                break
    return Article("stitched", tuple(blocks), lang=lang)
