"""True headings, chunks that span sections, and how far an edit reaches, on real documents."""

import argparse
import re
from bisect import bisect_right
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

import yaml
from markdown_it import MarkdownIt

from bertchunker import Chunker
from timing import show

ORACLE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.DOTALL)
LEAST_SECTION = 32  # tokens
FAR = 20_000  # characters


def letters(title):
    return re.sub(r"\W", "", title)


def true_headings(text):
    """Return the offset, level and title of each heading by markdown-it-py and PyYAML."""
    found = []
    if front := FRONT_MATTER.match(text):
        found.append((0, 0, str(yaml.safe_load(front[1]).get("title", ""))))
        text = re.sub(r"[^\n]", " ", front[0]) + text[front.end() :]
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for token, inline in pairwise(ORACLE.parse(text)):
        if token.type == "heading_open":
            title = re.sub(r"\{#.*\}", "", "".join(child.content for child in inline.children))
            found.append((offsets[token.map[0]], int(token.tag[1]), title))
    return found


def judge(files, chunker):
    total = wrong = spanning = 0
    for text in (file.read_text(encoding="utf-8") for file in files):
        headings = true_headings(text)
        starts = [start for start, _, _ in headings]
        for chunk in chunker.split(text):
            # A title is true if it stands over some part of the chunk.
            path, allowed = [], set()
            for start, level, title in headings[: bisect_right(starts, chunk.end - 1)]:
                allowed |= {own for _, own in path} if start > chunk.start else set()
                path = [*(each for each in path if each[0] < level), (level, letters(title))]
            allowed |= {own for _, own in path}
            edges = [chunk.start, *(at for at in starts if chunk.start < at < chunk.end), chunk.end]
            sizes = chunker.count(text[start:end] for start, end in pairwise(edges))
            total += 1
            wrong += not set(map(letters, chunk.headings)) <= allowed
            spanning += sum(size >= LEAST_SECTION for size in sizes) > 1
    return {
        "chunks": total,
        "only true headings": f"{1 - wrong / total:.1%}",
        "span two sections": f"{spanning / total:.1%}",
    }


def edits(text, trials):
    """Add a sentence at random, and see whether any chunk far from it changes."""
    chunker, random = Chunker(), Random(0)
    sentence = "This sentence was added later, and says little. "
    before = {(chunk.start, chunk.end) for chunk in chunker.split(text)}
    places = [found.end() for found in re.finditer(r"[a-z]\. (?=[A-Z])", text)]
    local = changed = 0
    for place in random.sample(places, trials):
        chunks = chunker.split(text[:place] + sentence + text[place:])
        after = {
            tuple(at - len(sentence) * (at > place) for at in (c.start, c.end)) for c in chunks
        }
        local += all(start - FAR <= place <= end + FAR for start, end in after ^ before)
        changed += len(after - before)
    return {"trials": trials, "local": f"{local / trials:.0%}", "moved chunks": changed / trials}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="the folder with site/, converted/ and so on")
    parser.add_argument("--trials", type=int, default=100)
    options = parser.parse_args()
    rows = [
        {"folder": name} | judge(sorted((options.documents / name).rglob("*.md*")), Chunker())
        for name in ("site", "converted")
    ]
    show("Headings and sections", rows)
    faq = (options.documents / "languages" / "faq.en.txt").read_text(encoding="utf-8")
    texts = {"faq.en.txt": faq, "the same on one line": " ".join(faq.split())}
    rows = [{"text": name} | edits(text, options.trials) for name, text in texts.items()]
    show("One added sentence", rows)
