"""Chunks as one HTML page, which runs no script and loads nothing."""

import html
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from bertchunker.cli.output import escaped
from bertchunker.cli.terminal import describe
from bertchunker.records import Boundary, Chunk, Source, Tags

_COLUMNS = 1000  # of the score plot; each shows its highest score
_BINS, _MOST_TAGS = 16, 20
_STYLE = """
:root { color-scheme: light dark; --ink: light-dark(#1d2733, #e4e9ef); --faint: #8795a540 }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); max-width: 64rem;
  margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.3rem; margin: 0 }
.plots { display: flex; flex-wrap: wrap; gap: 1rem 2rem; margin: 1rem 0 1.5rem }
figure { margin: 0; flex: 1 1 14rem } figure:first-child { flex: 3 1 24rem }
svg { display: block; width: 100%; height: 7rem; border-bottom: 1px solid; fill: currentColor }
.axis { display: flex; justify-content: space-between }
figcaption, .axis, header, footer { font-size: .82rem }
header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1.5rem }
.path { font-weight: 600; font-size: .9rem } .facts { opacity: .8 }
.c0 { --tint: #2b8cbe } .c1 { --tint: #e08214 } .c2 { --tint: #41ab5d } .c3 { --tint: #9970ab }
svg a { fill: var(--tint); opacity: .3 } svg a:hover { opacity: .7 }
article { border-left: 5px solid var(--tint); margin: .7rem 0; padding: .5rem .9rem;
  background: color-mix(in srgb, var(--tint) 9%, transparent); content-visibility: auto;
  contain-intrinsic-size: auto 12rem }
article:target { outline: 2px solid var(--tint) }
.text { white-space: pre-wrap; margin: .4rem 0 }
.tag { background: var(--faint); border-radius: 1em; padding: .1em .6em; display: inline-block;
  margin-bottom: .2rem }
.context { opacity: .8 }
"""


def _text(text: str) -> str:
    return html.escape(escaped(text))


def render_page(
    name: str,
    source: Source,
    chunks: Sequence[Chunk],
    tags: Sequence[Tags],
    boundaries: Sequence[Boundary],
) -> str:
    """Return the page for a document."""
    sizes, length = [chunk.size for chunk in chunks], len(source.text)
    summary = f"{_text(name)}. " if source.title else ""
    summary += f"Pages: {len(source.pages):,}. " if source.pages else ""
    summary += f"Chunks: {len(chunks):,}. Characters: {length:,}."
    plots = ""
    if chunks:
        summary += f" Mean size: {np.mean(sizes):.0f}. Largest: {max(sizes)}."
        plots = _score_plot(length, chunks, boundaries) + _histogram(sizes)
    uses = Counter(keyword for own in tags for keyword in own.keywords).most_common(_MOST_TAGS)
    commonest = " ".join(f'<bdi class="tag">{_text(tag)} × {count}</bdi>' for tag, count in uses)
    articles = "\n".join(map(partial(_article, source), range(1, len(chunks) + 1), chunks, tags))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{_text(name)}</title>
<style>{_STYLE}</style>
<h1 dir="auto">{_text(source.title or name)}</h1>
<div>{summary}</div>
<p>{commonest}</p>
<div class="plots">{plots}</div>
<main>
{articles}
</main>
</html>
"""


def _article(source: Source, number: int, chunk: Chunk, tags: Tags) -> str:
    path = " › ".join(f"<bdi>{_text(heading)}</bdi>" for heading in chunk.headings)
    keywords = " ".join(f'<bdi class="tag">{_text(keyword)}</bdi>' for keyword in tags.keywords)
    context = f'<div class="context">Context: {_text(", ".join(tags.context))}</div>'
    return (
        f'<article id="chunk-{number}" class="c{(number - 1) % 4}"><header>'
        f'<span class="path">{path}</span>'
        f'<span class="facts">{describe(number, chunk, source)}</span></header>'
        f'<div class="text" dir="auto">{_text(chunk.text)}</div>'
        f"<footer>{keywords}{context if tags.context else ''}</footer></article>"
    )


def _figure(caption: str, width: int, shapes: list[str], end: str) -> str:
    return (
        f'<figure><figcaption>{caption}</figcaption><svg viewBox="0 0 {width} 1" '
        f'preserveAspectRatio="none" aria-label="{caption}">{"".join(shapes)}</svg>'
        f'<div class="axis"><span>0</span><span>{end}</span></div></figure>'
    )


def _bar(x: float, width: float, height: float, title: str) -> str:
    return (
        f'<rect x="{x:.2f}" y="{1 - height:.3f}" width="{width:.2f}" height="{height:.3f}">'
        f"<title>{title}</title></rect>"
    )


def _score_plot(length: int, chunks: Sequence[Chunk], boundaries: Sequence[Boundary]) -> str:
    scale = _COLUMNS / length
    shapes = [
        f'<a href="#chunk-{number}" class="c{(number - 1) % 4}">'
        f"{_bar(chunk.start * scale, (chunk.end - chunk.start) * scale, 1, f'chunk {number}')}</a>"
        for number, chunk in enumerate(chunks if len(chunks) <= _COLUMNS else (), 1)
    ]
    peaks = {
        int(boundary.position * scale): boundary
        for boundary in sorted(boundaries, key=lambda boundary: boundary.probability)
    }
    shapes += [
        _bar(column - 1.5, 3, peak.probability, f"{peak.probability:.2f} at {peak.position}")
        for column, peak in peaks.items()
    ]
    caption = "Probability of a new topic, from 0 to 1, over the chunks"
    return _figure(caption, _COLUMNS, shapes, f"{length:,} characters")


def _histogram(sizes: list[int]) -> str:
    step = max(1, -(-max(sizes) // _BINS))
    counts = np.bincount((np.array(sizes).clip(1) - 1) // step, minlength=_BINS)
    shapes = [
        _bar(n + 0.05, 0.9, count / counts.max(), f"{n * step + 1}-{(n + 1) * step}: {count}")
        for n, count in enumerate(counts.tolist())
    ]
    return _figure(f"Chunks by size (tallest: {counts.max()})", _BINS, shapes, str(step * _BINS))
