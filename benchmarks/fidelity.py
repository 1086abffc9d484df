"""The words and figures that `read` finds in real files, beside an independent reader of each.

PDFs are compared page by page with Poppler's `pdftotext`, which must be installed.
"""

import argparse
import csv
import re
import subprocess
import unicodedata
from collections import Counter
from pathlib import Path

import bs4
import docx
import openpyxl
import pptx

from bertchunker.reading.reader import read_file
from timing import show

SHIFTED = "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"


def figures(text):
    """Digits, with their inner marks and a sign that is not a hyphen."""
    return Counter(re.findall(r"(?:(?<![^\s(|])-)?[0-9]+(?:[.,][0-9]+)*", text.replace("−", "-")))


def words(text):
    return Counter(re.findall(r"[^\W\d_]{2,}", unicodedata.normalize("NFKC", text).casefold()))


def from_pdf(file):
    text = subprocess.check_output(["pdftotext", "-layout", file, "-"], stderr=subprocess.DEVNULL)
    return text.decode().split("\f")[:-1]


def from_docx(file):
    lines = docx.Document(file).element.body.iter("{*}p")
    return ["\n".join(line.text for line in lines)]


def from_pptx(file):
    slides = pptx.Presentation(file).slides
    return ["\n".join(line.text for line in slide.element.iter("{*}p")) for slide in slides]


def from_xlsx(file):
    """openpyxl formats no number, so each is rounded here as its format says."""

    def shown(cell):
        code, *others = cell.number_format.split(";")
        if cell.value == 0 and others[1:] and "0" not in others[1]:
            return ""
        if not isinstance(cell.value, int | float) or "0" not in code:
            return str(cell.value).removesuffix(" 00:00:00")
        places = len(re.search(r"\.(0*)|$", code)[1] or "")
        value = cell.value * (100 if "%" in code else 1)
        text = f"{value:{',' * (',' in code)}.{places}f}"
        return f"({text[1:]})" if value < 0 and "(" in cell.number_format else text

    sheets = (s for s in openpyxl.load_workbook(file, data_only=True) if s.sheet_state == "visible")
    cells = (cell for sheet in sheets for row in sheet for cell in row if cell.value is not None)
    return [" ".join(map(shown, cells))]


def from_html(file):
    """The paragraphs, headings, cells and code. Menus are not meant to be read."""
    page = bs4.BeautifulSoup(file.read_bytes(), "html.parser")
    for aid in page.select(
        "nav, [class^=nav], footer, style, script, sup.reference, .mw-editsection"
    ):
        aid.decompose()
    blocks = page.select(":is(p, h1, h2, h3, h4, td, th, pre):not(:is(td, th) *)")
    return ["\n".join(block.get_text(" ") for block in blocks)]


def from_csv(file):
    with file.open(encoding="utf-8") as lines:
        return [" ".join(cell for row in csv.reader(lines) for cell in row)]


def from_subtitles(file):
    text = re.sub(
        r"(?m)^(?:\d+|.*-->.*|WEBVTT.*|NOTE .*)$|<[^<>]*>", " ", file.read_text("utf-8-sig")
    )
    return [text]


READERS = {".pdf": from_pdf, ".docx": from_docx, ".pptx": from_pptx, ".xlsx": from_xlsx}
READERS |= {".html": from_html, ".csv": from_csv, ".srt": from_subtitles, ".vtt": from_subtitles}


def margins(page):
    lines = page.strip().splitlines()
    return "\n".join(lines[:1] + lines[1:][-1:])


def compare(file, totals):
    source, theirs = read_file(str(file), None, False), READERS[file.suffix](file)
    starts = source.pages or (0,)
    ours = [source.text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    row, misses = {"file": file.name}, []
    for name, find in ("figures", figures), ("words", words):
        # A page's first or last line may lose a page number, or what is kept elsewhere.
        may_go = find(source.text).keys() | set(map(str, range(len(ours) + 1)))
        tally = Counter()
        for number, (own, other) in enumerate(zip(ours, theirs, strict=True), 1):
            # The other readers write a superscript on the line, or apart from it.
            flat = unicodedata.normalize("NFKC", own := own.replace("\\", ""))
            apart = unicodedata.normalize("NFKC", re.sub(f"[{SHIFTED}]+", r" \g<0> ", own))
            missing = find(other) - (find(flat) | find(apart))
            edge = find(margins(other) * (file.suffix == ".pdf"))
            running = missing & Counter({key: n for key, n in edge.items() if key in may_go})
            tally.update(all=find(other).total(), running=running.total(), lost=missing.total())
            misses += [f"{each} (p. {number})" for each in missing - running if name == "figures"]
        wanted = tally["all"] - tally["running"]
        totals[name].update(found=tally["all"] - tally["lost"], wanted=wanted)
        row[name] = f"{tally['all'] - tally['lost']:,} of {wanted:,}"
        row[f"{name} in running lines"] = tally["running"]
    return row | {"missed figures": ", ".join(misses)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    files = (f for folder in parser.parse_args().folders for f in sorted(folder.rglob("*")))
    totals = {"figures": Counter(), "words": Counter()}
    show("Found", [compare(file, totals) for file in files if file.suffix in READERS])
    for name, total in totals.items():
        print(f"{name}: {100 * total['found'] / total['wanted']:.2f}% of {total['wanted']:,}")
