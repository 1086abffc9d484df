"""Edits to a file's XML, after which the converter finds in it what a person sees."""

import copy
import re
from functools import cache

from lxml import etree

from bertchunker.reading.office.package import Element, Package, attributes, remove
from bertchunker.reading.writing import SYMBOL_FONT, shifted

SLIDE = "\ufdd0"  # Unicode keeps it for a program's own use.

_OOXML = "http://schemas.openxmlformats.org"
_SLIDE_MARK = f"""<sp xmlns="{_OOXML}/presentationml/2006/main"><ph type="title"/><txBody>
<p xmlns="{_OOXML}/drawingml/2006/main"><r><t>{SLIDE}</t></r></p></txBody></sp>"""
_WINGDINGS = dict.fromkeys(range(0xF021, 0xF100), "•") | dict(enumerate("✗✓☒☑", 0xF0FB))
_WINGDINGS |= {0xF06F: "☐", 0xF0A8: "☐", 0xF0E0: "→", 0xF0E8: "→"}
_PAGE_NUMBER = re.compile(r"(?:[\W\d]|page|of|numpages|mergeformat|arabic)*+", re.IGNORECASE)
_OFF = "0", "false", "off"

type _Look = dict[str, str]


def _in_font(text: str, font: str) -> str:
    """A symbol font's signs are private characters, or are stored as the keys that type them."""
    if font in ("Symbol", "Wingdings"):
        text = re.sub("[!-~\xa1-\xff]", lambda key: chr(0xF000 + ord(key[0])), text)
    return text.translate(_WINGDINGS if font == "Wingdings" else SYMBOL_FONT)


def mend_word(package: Package) -> None:
    """Drop hidden text, spell out symbols and superscripts, and bring in headers and footers."""
    main = package.main("word/document.xml")
    sheets = map(package.parse, package.linked(main, "styles").values())
    styles = {attributes(s).get("styleId"): s for root in sheets for s in root.iterfind("{*}style")}

    @cache
    def style(name: str | None, depth: int = 0) -> _Look:
        if (own := styles.get(name) if name and depth < 9 else None) is None:
            return {}
        return style(attributes(own.find("{*}basedOn")).get("val"), depth + 1) | _look(own)

    for root in package.edit(main, *package.linked(main, "footnotes|endnotes").values()):
        for body in root.iterfind("{*}body"):
            margins = map(package.parse, package.linked(main, "header|footer").values())
            blocks = {"".join(block.itertext()): block for part in margins for block in part}
            body.extend(block for text, block in blocks.items() if not _PAGE_NUMBER.fullmatch(text))
        for run in list(root.iter("{*}r")):
            paragraph, own = next(run.iterancestors("{*}p"), run), _look(run)
            look = style(attributes(paragraph.find("{*}pPr/{*}pStyle")).get("val"))
            _mend_run(run, look | style(own.get("rStyle")) | own)
        for table in root.iter("{*}tbl"):
            _repeat_merged(table)


def _look(owner: Element) -> _Look:
    """Return how a run or a style sets text, as far as it says."""
    settings = (
        (etree.QName(each).localname, attributes(each)) for each in owner.iterfind("{*}rPr/*")
    )
    return {name: values.get("ascii") or values.get("val", "on") for name, values in settings}


def _mend_run(run: Element, look: _Look) -> None:
    if look.get("vanish", "0") not in _OFF:
        remove(part for part in run if not str(part.tag).endswith("}fldChar"))
    for part in run.iterchildren("{*}t", "{*}sym", "{*}noBreakHyphen"):
        space, _, kind = part.tag.rpartition("}")
        sign = attributes(part)
        text = chr(int(sign["char"], 16)) if "char" in sign else part.text or ""
        text = (
            "-"
            if kind == "noBreakHyphen"
            else _in_font(text, sign.get("font", look.get("rFonts", "")))
        )
        part.tag, part.text = space + "}t", shifted(text, look.get("vertAlign"))


def _repeat_merged(table: Element) -> None:
    """A cell that is merged downwards holds for each of its rows."""
    above: dict[int, Element] = {}
    for row in table.iterchildren("{*}tr"):
        column = 0
        for cell in row.iterchildren("{*}tc"):
            merge = cell.findall("{*}tcPr/{*}vMerge")
            if merge and attributes(*merge).get("val") != "restart" and column in above:
                cell.extend(map(copy.deepcopy, above[column].iterchildren("{*}p")))
            else:
                above[column] = cell
            remove(merge)
            column += int(attributes(cell.find("{*}tcPr/{*}gridSpan")).get("val", 1))


def mend_slides(package: Package) -> None:
    """Mark where each slide starts, drop what is hidden, and put the shapes in reading order."""
    empty = []
    main, parsed = package.main("ppt/presentation.xml"), cache(package.parse)
    slides = package.linked(main, "slide")
    for number, entry in enumerate(parsed(main).iterfind("{*}sldIdLst/*"), 1):
        name = next(filter(None, map(slides.get, entry.values())), "")
        layouts = list(map(parsed, package.linked(name, "slideLayout").values()))
        for root in package.edit(name, *package.linked(name, "notesSlide").values()):
            [tree], is_slide = root.findall("{*}cSld/{*}spTree"), root.tag.endswith("}sld")
            is_hidden = root.get("show") in _OFF if is_slide else parsed(name).get("show") in _OFF
            remove(tree if is_hidden else tree.xpath(".//*[*/*[@hidden='1' or @hidden='true']]"))
            for text in root.iterfind(".//{*}r/{*}t"):
                look = attributes(*text.getparent().iter("{*}rPr", "{*}latin"))
                text.text = shifted(
                    _in_font(text.text or "", look.get("typeface", "")), look.get("baseline")
                )
            if is_slide:
                has_text = next(root.iter("{*}t", "{*}graphicData"), None) is not None
                empty += [] if has_text or is_hidden else [str(number)]
                tree[:] = [
                    etree.fromstring(_SLIDE_MARK),
                    *sorted(tree, key=lambda s: _place(s, layouts)),
                ]
    if empty:
        package.notes.append(f"no text on slide {', '.join(empty)}: blank, or only pictures")


def _place(shape: Element, layouts: list[Element]) -> tuple[bool, int, int]:
    """The title is first. A placeholder that was never moved is where its layout has it."""
    role, corner = attributes(shape.find("*/*/{*}ph")), shape.find(".//{*}off")
    if corner is None and layouts and role.get("idx", "").isdigit():
        corner = layouts[0].find(f".//{{*}}ph[@idx='{role['idx']}']/../../../*/*/{{*}}off")
    y, x = (int(attributes(corner).get(axis, 0)) for axis in "yx")
    return role.get("type") not in ("title", "ctrTitle"), round(y / 250_000), x


def mend_open_document(package: Package) -> None:
    """Drop hidden text, and spell out superscripts."""
    for root in package.edit("content.xml"):
        sheets = [root, *map(package.parse, package.named("styles.xml"))]
        styles = (style for sheet in sheets for style in sheet.iter("{*}style"))
        looks = {attributes(style).get("name"): attributes(*style) for style in styles}
        for element in list(root.iter("{*}span", "{*}p", "{*}section", "{*}page")):
            own = attributes(element)
            look = looks.get(own.get("style-name"), {}) | own
            if look.get("display") == "none" or look.get("visibility") == "hidden":
                element.clear(keep_tail=True)
            elif element.text:
                element.text = shifted(element.text, look.get("text-position"))
