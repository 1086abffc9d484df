"""Random documents in each format: every word and figure comes back, unchanged and in order."""

import csv
import io
import random
import re
import textwrap
from itertools import batched

import pytest

from bertchunker import read
from pdfs import Text, write_pdf

docx, openpyxl, pptx = map(pytest.importorskip, ("docx", "openpyxl", "pptx"))

WORDS = "pump seal well tank float pipe valve filter keeper orchard winter spring water".split()
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", "{}")
HEADER = ["Part", "Change", "Volume"]


def figure(dice):
    """What stands in braces is a superscript."""
    forms = "-{a}", "+{a}.{b}", "{a},{b}00", "${a}", "({a})", "{a}%", "{a}-{b}", "{a}µm", "±{b}°C"
    power = f"{dice.randint(2, 99)}{{{dice.randint(1, 12)}}}"
    return dice.choice(
        [*(f.format(a=dice.randint(1, 999), b=dice.randint(1, 9)) for f in forms), power]
    )


def content(dice):
    """Return paragraphs, of which some repeat, and the rows of a table that needs several pages."""

    def paragraph():
        words = (figure(dice) if dice.random() < 0.15 else dice.choice(WORDS) for _ in range(40))
        return f"The {' '.join(words)} ends."

    texts = [paragraph() for _ in range(6)]
    rows = [[dice.choice(WORDS), figure(dice), figure(dice)] for _ in range(dice.randint(60, 120))]
    return dice.choices(texts, k=8), [HEADER, *rows]


def shown(text):
    return re.sub(r"\{\d+\}", lambda found: found[0].translate(RAISED), text)


def runs(text):
    return [(part, n % 2 == 1) for n, part in enumerate(re.split("[{}]", text)) if part]


def as_pdf(path, texts, rows, dice):
    columns = dice.choice([(72,), (72, 330)])
    pages = []
    for own in batched(texts, 4, strict=True):
        lines = []
        for x, some in zip(columns, batched(own, 4 // len(columns), strict=True), strict=True):
            wrapped = (textwrap.wrap(t, 90 // len(columns), break_on_hyphens=False) for t in some)
            column = (line for paragraph in wrapped for line in [*paragraph, ""])
            lines += (Text(line, x=x, y=700 - 12 * n) for n, line in enumerate(column))
        by_row = sorted(lines, key=lambda line: -line.y)
        pages.append(dice.choice([lines, lines[::-1], by_row, by_row[::-1]]))
    for own in batched(rows[1:], 45, strict=False):
        pages.append([Text("\t".join(HEADER), font="bold"), *map("\t".join, own)])
    write_pdf(path, pages, footer="Page {page}", turn=dice.choice([0, 90, 180, 270]))


def as_docx(path, texts, rows, dice):
    document = docx.Document()
    lines = [document.add_paragraph() for _ in texts]
    lines += (cell.paragraphs[0] for cell in document.add_table(len(rows), 3)._cells)
    for line, text in zip(lines, texts + [cell for row in rows for cell in row], strict=True):
        for part, is_raised in runs(text):
            line.add_run(part).font.superscript = is_raised
        line.add_run("hidden").font.hidden = True
    document.save(path)


def as_pptx(path, texts, rows, dice):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[6]).shapes for _ in range(2))
    places = dice.sample(range(len(texts)), len(texts))
    boxes = {n: first.add_textbox(0, n * 600_000, 10**6, 10**5) for n in places}
    cells = second.add_table(len(rows), 3, 0, 0, 10**6, 10**6).table.iter_cells()
    holders = [*(boxes[n] for n in sorted(boxes)), *cells]
    for holder, text in zip(holders, texts + [cell for row in rows for cell in row], strict=True):
        for part, is_raised in runs(text):
            run = holder.text_frame.paragraphs[0].add_run()
            run.text = part
            run.font._rPr.set("baseline", "30000" if is_raised else "0")
    deck.save(path)


def as_xlsx(path, texts, rows, dice):
    from openpyxl.cell.rich_text import CellRichText, InlineFont, TextBlock

    def rich(text):
        raised = InlineFont(vertAlign="superscript")
        return CellRichText([TextBlock(raised, part) if up else part for part, up in runs(text)])

    book = openpyxl.Workbook()
    for row in [*([text] for text in texts), [], *rows]:
        book.active.append([int(c) if re.fullmatch(r"-\d+", c) else rich(c) for c in row])
    book.save(path)


def as_html(path, texts, rows, dice):
    page = "".join(f"<p>{text}<span hidden>hidden</span></p>" for text in texts)
    page += "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"
    path.write_text(page.replace("{", "<sup>").replace("}", "</sup>"), encoding="utf-8")


def as_csv(path, texts, rows, dice):
    writer = csv.writer(text := io.StringIO(), delimiter=dice.choice(",;\t"))
    writer.writerows([*([each, "", ""] for each in texts), *rows])
    path.write_bytes(shown(text.getvalue()).encode())


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("write", [as_pdf, as_docx, as_pptx, as_xlsx, as_html, as_csv])
def test_every_word_and_figure_comes_back_in_order(tmp_path, write, seed):
    dice, path = random.Random(seed), tmp_path / f"a.{write.__name__[3:]}"
    texts, rows = content(dice)
    write(path, texts, rows, dice)
    words = [word for word in read(path).text.replace("\\", "").split() if word not in ("|", "---")]
    assert words.index(HEADER[0]) == len(" ".join(texts).split())
    expected = shown(" ".join(texts + [cell for row in rows[1:] for cell in row])).split()
    assert [word for word in words if word not in HEADER] == expected
