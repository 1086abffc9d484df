"""Small PDFs for tests."""

from typing import NamedTuple

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier", "odd": "Helvetica"}
# What these keys mean in the odd font.
MEANINGS = {
    "f": "ﬁ",
    "b": "\uf0b7",
    "u": "\ue123",
    "m": "\uf06d",
    "-": "\xad",
    "e": "🙂",
    "z": "\0",
    "1": "概",
    "2": "要",
    "A": "س",
    "B": "لا",
    "C": "م",
    "D": "ب",
    "E": "ي",
    "F": "ت",
    "G": "\u064b",
}


class Text(NamedTuple):
    """A line. Without `y` it stands under the one before; with tabs it is a table's row.

    What stands in braces is a superscript.
    """

    text: str
    size: float = 10
    font: str = "plain"
    x: float = 72
    y: float | None = None
    is_sideways: bool = False


def write_pdf(path, pages, header=None, footer=None, outline=(), title=None, password=None, turn=0):
    """Write pages, each a list of `Text`s or strings, where "" is a blank line.

    `header` and `footer` may hold {page}. `outline` has a level from 1, a title and a page index
    for each entry.
    """
    writer = PdfWriter()
    for number, lines in enumerate(pages, 1):
        lines = [Text(line) if isinstance(line, str) else line for line in lines]
        if lines and header:
            lines.insert(0, Text(header.format(page=number), 8, y=760))
        if lines and footer:
            lines.append(Text(footer.format(page=number), 8, y=30))
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = _dictionary(
            Font=_dictionary(**{key: _font(key, writer) for key in FONTS})
        )
        contents = ContentStream(None, writer)
        contents.set_data("\n".join(_commands(lines)).encode("cp1252"))
        page.replace_contents(contents)
        page.rotate(turn)
    parents = {}
    for level, name, page in outline:
        parents[level] = writer.add_outline_item(
            title=name, page_number=page, parent=parents.get(level - 1)
        )
    if title:
        writer.add_metadata({"/Title": title})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(path)
    return path


def _commands(lines):
    y = 730
    for line in lines:
        y = min(y, 730) - 1.2 * line.size if line.y is None else line.y
        for column, cell in enumerate(line.text.split("\t")):
            cell = cell.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
            cell = cell.replace("{", f") Tj /{line.font} {0.6 * line.size} Tf 4 Ts (")
            cell = cell.replace("}", f") Tj /{line.font} {line.size} Tf 0 Ts (")
            x = line.x + 120 * column
            place = f"{'0 1 -1 0' if line.is_sideways else '1 0 0 1'} {x} {y} Tm"
            yield f"BT /{line.font} {line.size} Tf {place} ({cell}) Tj ET" if cell else ""


def _font(key, writer):
    names = {
        "Type": "Font",
        "Subtype": "Type1",
        "BaseFont": FONTS[key],
        "Encoding": "WinAnsiEncoding",
    }
    font = _dictionary(**{key: NameObject(f"/{value}") for key, value in names.items()})
    if key == "odd":
        pairs = (f"<{ord(k):02x}> <{v.encode('utf-16-be').hex()}>" for k, v in MEANINGS.items())
        stream = ContentStream(None, writer)
        stream.set_data(f"{len(MEANINGS)} beginbfchar {' '.join(pairs)} endbfchar".encode())
        font[NameObject("/ToUnicode")] = writer._add_object(stream)
    return font


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})
