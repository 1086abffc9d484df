"""How well and how fast PDFs are read, beside pypdf and LangChain's PyPDFLoader. For Linux."""

import argparse
import json
import re
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

import pypdf
import pypdfium2
from langchain_community.document_loaders import PyPDFLoader
from langchain_text_splitters import RecursiveCharacterTextSplitter

from bertchunker import Chunker
from bertchunker.reading.reader import read_file
from scale import measure
from timing import show


def letters(text):
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def words(text):
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def share(flags):
    return f"{100 * sum(flags) / len(flags):.1f}"


def starts_a_sentence(text, chunk):
    """It opens a block or a row that is not half a sentence, or follows a full stop."""
    before = text[max(0, chunk.start - 20) : chunk.start]
    if not before or before.endswith("\n"):
        return not chunk.text[0].islower()
    return bool(re.search(r"[.!?:][\"'”’)\]]*\s*$", before)) and not chunk.text[0].islower()


def is_on_its_pages(source, chunk, pages):
    """Its first words are on its first page, and its last words on its last, as pypdf has them."""
    cited, own = source.locate(chunk.start, chunk.end), words(chunk.text)
    first, last = cited["page"] - 1, cited["last_page"] - 1
    within = "".join(pages[first : last + 1])
    found = sum(word in within for word in own) >= 0.9 * len(own)
    ends = (own[:3], pages[first]), (own[-3:], pages[last])
    return found and all(any(word in page for word in some) for some, page in ends if some)


def quality(file):
    source, reader = read_file(str(file), None, False), pypdf.PdfReader(file)
    chunks = Chunker().split(source.text)
    # pypdf writes a glyph that it cannot decode by its name, as /g82.
    texts = [re.sub(r"/(g|SM)\d+", " ", page.extract_text()) for page in reader.pages]
    pages = list(map(letters, texts))
    # pypdf runs words together in some files, so they are looked for without the spaces.
    ends = [*source.pages[1:], None]
    ours = [letters(source.text[start:end]) for start, end in zip(source.pages, ends, strict=True)]
    kept = [word in own for text, own in zip(texts, ours, strict=True) for word in words(text)]
    # A running line is one that opens or closes three pages, but for its numbers.
    edges = Counter(
        re.sub(r"\d+", "0", line.strip())
        for lines in map(str.splitlines, texts)
        for line in {*lines[:1], *lines[-1:]}
    )
    lines = Counter(re.sub(r"\d+", "0", line) for line in source.text.splitlines())
    left = [line for line, count in edges.items() if min(count, lines[line]) >= 3 and words(line)]
    left = [line for line in left if line != "(0)"]  # Those are the marks of footnotes.
    titles = [letters(entry.get_title()) for entry in pypdfium2.PdfDocument(file).get_toc()]
    headings = iter(map(letters, re.findall("(?m)^#+ (.*)", source.text)))
    followed = sum(any(heading.endswith(title) for heading in headings) for title in titles)
    return {
        "file": file.name,
        "pages": len(pages),
        "chunks": len(chunks),
        "words kept %": share(kept),
        "heading %": share([bool(chunk.headings) for chunk in chunks]),
        "sentence %": share([starts_a_sentence(source.text, chunk) for chunk in chunks]),
        "on its pages %": share([is_on_its_pages(source, chunk, pages) for chunk in chunks]),
        "running lines left": left or 0,
        "outline": f"{followed} of {len(titles)}" if titles else "none",
    }


def speed(files, clock):
    chunker, splitter = Chunker(), RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=0)

    def best(work, file, repeats):
        times = []
        for _ in range(repeats):
            start = clock()
            work(str(file))
            times.append(clock() - start)
        return min(times)

    def ours(name):
        return chunker.split(read_file(name, None, False).text)

    def theirs(name):
        return splitter.split_documents(PyPDFLoader(name).load())

    times = {file.name: (best(ours, file, 3), best(theirs, file, 2)) for file in files}
    times["all"] = tuple(map(sum, zip(*times.values(), strict=True)))
    return [
        {"file": name, "ours, s": f"{a:.2f}", "PyPDFLoader, s": f"{b:.2f}", "ratio": f"{b / a:.1f}"}
        for name, (a, b) in times.items()
    ]


def written(folder, copies):
    """Yield a file of each format, with so many copies of a heading, a paragraph and ten rows."""
    import docx
    import openpyxl
    import pptx

    prose = "The pump moves 40 litres of water from the well to the tank on the hill. " * 6
    rows = [[f"Part {n}", *(f"{n * k}.5" for k in range(9))] for n in range(10 * copies)]
    table = "".join("<tr><td>" + "<td>".join(row) for row in rows[:10])
    mail = f"From a Mon Feb  5 09:30:00 2024\nSubject: Pumps\n\n{prose}\n\n"
    cell = {"cell_type": "markdown", "source": prose}
    texts = {
        "html": f"<h2>Pumps</h2><p>{prose}</p><table>{table}</table>" * copies,
        "csv": "\n".join(map(",".join, rows)),
        "json": json.dumps([dict(zip("abcdefghij", row, strict=True)) for row in rows]),
        "mbox": mail * copies,
        "ipynb": json.dumps({"cells": [cell] * 10 * copies}),
        "srt": f"1\n00:00:01,000 --> 00:00:02,000\n{prose[:72]}\n\n" * 10 * copies,
    }
    for suffix, text in texts.items():
        (path := Path(folder, f"a.{suffix}")).write_text(text, encoding="utf-8")
        yield path
    book, document, deck = openpyxl.Workbook(), docx.Document(), pptx.Presentation()
    for row in rows:
        book.active.append([row[0], *map(float, row[1:])])
    for number in range(copies):
        document.add_paragraph(prose)
        if number % 10 == 0:
            deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = prose
    for suffix, made in ("xlsx", book), ("docx", document), ("pptx", deck):
        made.save(path := Path(folder, f"a.{suffix}"))
        yield path


def other_formats():
    with tempfile.TemporaryDirectory() as folder:
        for copies in 1000, 10_000:
            for path in written(folder, copies):
                yield measure(f"{path.suffix}, {path.stat().st_size / 1e6:.2f} MB", path)


def growth(file):
    with tempfile.TemporaryDirectory() as folder:
        for copies in 1, 10:
            longer, path = pypdfium2.PdfDocument.new(), Path(folder, f"{copies}.pdf")
            for _ in range(copies):
                longer.import_pages(pypdfium2.PdfDocument(file))
            longer.save(path)
            yield measure(f"{len(longer):,} pages, {path.stat().st_size / 1e6:.1f} MB", path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of PDFs")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.pdf"))
    show("What is read", list(map(quality, files)))
    show("From file to chunks", speed(files, time.process_time if options.cpu else time.monotonic))
    largest = max(files, key=lambda file: file.stat().st_size)
    show(f"bertchunker split on {largest.name}, and on ten copies as one", list(growth(largest)))
    rows = sorted(other_formats(), key=lambda row: row["input"])
    show("bertchunker split on each other format, and at ten times the size", rows)
