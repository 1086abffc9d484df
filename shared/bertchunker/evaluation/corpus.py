"""Documents with their author's structure, which is the label for training and evaluation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from bertchunker.reading.decoding import format_of, is_jsonl, read_records
from bertchunker.reading.reader import CONVERTED_FORMATS, TEXT_FORMATS, read
from bertchunker.reading.walking import files_under, is_regular
from bertchunker.support.files import StrPath
from bertchunker.support.fingerprints import short_hash
from bertchunker.text.blocks import Kind
from bertchunker.text.document import Document


class ArticlePart(NamedTuple):
    """A part of an article.

    Attributes:
        kind: heading, paragraph, turn, list_item, code or table.
        text: Its text. An empty heading is a bare break between topics.
        level: A heading's level, from 1.
        sentences: The offset in `text` of each sentence, where a data set gives them.
    """

    kind: str
    text: str
    level: int = 1
    sentences: tuple[int, ...] = ()


@dataclass(frozen=True)
class Article:
    """A document as blocks.

    Attributes:
        id: Its name.
        blocks: Its parts, in order.
        split: train, dev or test, if it is in one.
        genre: What kind of text it is.
        lang: Its language's code.
    """

    id: str
    blocks: tuple[ArticlePart, ...]
    split: str | None = None
    genre: str = "unknown"
    lang: str = "unknown"

    @property
    def has_sections(self) -> bool:
        """Whether headings divide the text. If not, its topics may still change unmarked."""
        return any(
            before.kind != "heading" and block.kind == "heading"
            for before, block in pairwise(self.blocks)
        )


def read_articles(paths: StrPath | Iterable[StrPath]) -> list[Article]:
    """Read documents, whose headings mark their sections, or corpus JSONL.

    Args:
        paths: Files that `read` takes, JSONL files, or folders of them. A folder that holds JSONL
            is taken for a corpus, and its other files for notes about it.

    Returns:
        The articles that have text.

    Raises:
        ValueError: A file or a row cannot be read, or a folder holds no documents.
    """
    articles: list[Article] = []
    for path in [paths] if isinstance(paths, str | Path) else paths:  # type: ignore[union-attr]
        for file in _find_files(Path(path)):
            if is_jsonl(file.name):
                articles += read_records(file, _from_record)
            else:
                articles.append(Article(file.name, tuple(_parse(read(file).text))))
    return [article for article in articles if any(b.text.strip() for b in article.blocks)]


def hold_out(articles: list[Article], share: float) -> tuple[list[Article], list[Article]]:
    """Return the training and validation articles: the `dev` split, or else `share` of them."""
    kept = [article for article in articles if article.split != "test"]
    validation = [article for article in kept if article.split == "dev"]
    if not validation:
        labelled = [article for article in kept if article.has_sections]
        labelled.sort(key=lambda article: short_hash(ascii(article.id)))
        validation = labelled[: max(1, round(share * len(labelled)))]
    held = set(map(id, validation))
    return [article for article in kept if id(article) not in held], validation


def _find_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = list(filter(is_regular, files_under(path)))
    corpora = [file for file in files if is_jsonl(file.name)]
    # The comments of a program or a style sheet would teach false sections.
    prose = [file for file in files if format_of(file.name) in TEXT_FORMATS | CONVERTED_FORMATS]
    if not (corpora or prose):
        raise ValueError(f"{path} holds no Markdown, text, JSONL or other documents")
    return corpora or prose


def _from_record(record: dict[str, Any]) -> Article:
    blocks = tuple(
        ArticlePart(
            block["kind"],
            block["text"].rstrip(),
            int(block.get("level") or 1),
            tuple(block.get("sentences", ())),
        )
        for block in record["blocks"]
    )
    labels = {key: str(record[key]) for key in ("split", "genre", "lang") if record.get(key)}
    return Article(str(record["id"]), blocks, **labels)


def _parse(text: str) -> Iterator[ArticlePart]:
    document = Document(text)
    headings = {heading.start: heading for heading in document.headings}
    blocks = {block.start: block for block in document.blocks}
    opens = (document.kinds >= Kind.LINE) | (document.kinds == Kind.UNDER_HEADING)
    kinds = dict(zip(document.starts[opens].tolist(), document.kinds[opens].tolist(), strict=True))
    edges = {*kinds, *headings, *blocks, *(block.end for block in document.blocks), len(text)}
    done = 0
    for start, end in pairwise(sorted(edges)):
        if heading := headings.get(start):
            yield ArticlePart("heading", heading.title, max(1, heading.level))
            done = max(done, heading.end)
        elif start < done:
            continue
        elif (block := blocks.get(start)) and block.kind != "html":
            done, lines = block.end, text[start : block.end].splitlines()
            if block.kind not in ("front matter", "comment"):
                body = "\n".join(lines[1:-1] if block.kind == "fence" else lines)
                yield ArticlePart("table" if block.kind == "table" else "code", body)
        elif kinds.get(start) == Kind.ITEM:
            yield ArticlePart("list_item", " ".join(text[start:end].lstrip("-*+•").split()))
        elif words := text[start:end].split():
            yield ArticlePart("paragraph", " ".join(words))
