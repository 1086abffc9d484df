"""How fit the default tags are to be shown: their grammar, markup, recurrence and languages.

DOCUMENTS is the unpacked `documents.tar.xz`.
"""

import re
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt

from bertchunker import Chunker, Tagger
from bertchunker.reading.decoding import read_records
from bertchunker.tagging.languages import detect_language
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.parts_of_speech import MODELLED
from timing import parser_for, show

# By a treebank's labels: a noun or name, with no verb, adverb, pronoun or conjunction, and with
# prepositions and articles only inside. X is a foreign word.
CODES = {"NOUN": "N", "PROPN": "N", "X": "N", "ADJ": "A", "NUM": "A", "ADP": "p", "DET": "p"}
NOUN_PHRASE = re.compile(r"(?=.*N)[NA]([NAp]*[NA])?")


def is_noun_phrase(tag, row, language):
    for use in Matcher([tag], language).find(row["text"]):
        words = [word for word in row["words"] if word[0] < use.end and word[1] > use.start]
        codes = "".join(
            CODES.get(part, "-") for _, _, part, _ in words if part not in ("PUNCT", "SYM")
        )
        if NOUN_PHRASE.fullmatch(codes):
            return True
    return False


def grammar(data, language):
    rows = read_records(data / "grammar" / f"{language}.jsonl.xz", dict)
    rows = [row for row in rows if row["split"] == "dev"]
    found = Tagger(language=language).extract_many(row["text"] for row in rows)
    verdicts = [
        is_noun_phrase(k.text, row, language)
        for row, ks in zip(rows, found, strict=True)
        for k in ks
    ]
    detected = sum(detect_language(row["text"]) == language for row in rows)
    return {
        "language": language,
        "tags": len(verdicts),
        "no noun phrase, %": f"{100 * verdicts.count(False) / len(verdicts):.1f}",
        "language told from one sentence, %": f"{100 * detected / len(rows):.0f}",
    }


def visible_text(page):
    """Return a page's prose, values of `title`, and code, by a parser other than ours."""
    front, body = re.fullmatch(r"(---\n.*?\n---\n)?(.*)", page, re.S).groups("")
    parts = re.findall(r"^(?:title|description): (.*)", front, re.M)
    for token in MarkdownIt("commonmark").enable("table").parse(body):
        if token.type in ("fence", "code_block"):  # without keys
            parts += re.findall(
                r"""(?<![\w.-])[\w.-]++(?!["']?:)""", re.sub(r"\S*/\S*", "", token.content)
            )
        elif token.type == "html_block":
            parts.append(re.sub(r"<[^>]*>", "|", token.content))
        elif token.type == "inline":
            kinds = {"text": "{}", "code_inline": "{}", "image": "{}", "softbreak": " "}
            parts.append("".join(kinds.get(t.type, "|").format(t.content) for t in token.children))
    return " ".join(
        re.sub(r"\S*/\S*/\S*|:::\w+|\{#.*?\}|^import .*", "|", " | ".join(parts)).split()
    )


def site(folder):
    pages = [path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.md*"))]
    documents = list(Chunker().split_many(pages))
    uses, markup, about_workspaces = Counter(), [], []
    for page, chunks, tags in zip(pages, documents, Tagger().tag_many(documents), strict=True):
        visible = visible_text(page)
        for chunk, own in zip(chunks, tags, strict=True):
            uses.update(keyword.lower() for keyword in own.keywords)
            others = (each for each in own.keywords if each not in visible)
            markup += [each for each in others if not any(Matcher([each], "en").find(visible))]
            if chunk.text.lower().count("workspace") >= 3:
                about_workspaces.append("workspace" in " ".join(own.keywords).lower())
    print("From markup:", markup)
    return {
        "tags": uses.total(),
        "from markup, %": f"{100 * len(markup) / uses.total():.1f}",
        "distinct tags used once, %": f"{100 * list(uses.values()).count(1) / len(uses):.0f}",
        'chunks that say "workspace" thrice': len(about_workspaces),
        "of them, tagged with it": sum(about_workspaces),
    }


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("documents", type=Path)
    options = parser.parse_args()
    show("The treebanks' dev sentences", [grammar(options.data, code) for code in MODELLED])
    show("site/", [site(options.documents / "site")])
