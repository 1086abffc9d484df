"""Web pages as Markdown: the content that a browser shows of them."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

from bertchunker.reading.writing import shifted, true_title, with_table_headers
from bertchunker.records import Source
from bertchunker.support.checks import require
from bertchunker.text.characters import encodable

type _Element = Any  # lxml has no types.


def _of_class(names: str) -> str:
    tests = (f"contains(concat(' ', @class, ' '), ' {name} ')" for name in names.split())
    return f"@class and ({' or '.join(tests)})"


_NO_TEXT = "rp rt script style template noscript iframe svg video audio select title".split()
# These are for screen readers, or stand beside each heading or claim.
_AIDS = "sr-only visually-hidden screen-reader-text headerlink hash-link mw-editsection"
_AIDS += " mw-portlet printfooter catlinks navbox theme-doc-toc-mobile table-of-contents"
_HIDDEN = (
    f"//body//*[{_of_class(_AIDS)}] | //sup[{_of_class('reference')}] | //body//*[(@hidden or "
    r"@style and re:test(@style, '(^|[ ;])(display *: *none|visibility *: *hidden)', 'i')) and not("
    "@hidden='until-found' or @role='tabpanel' or re:test(@class, 'collaps|accordion|tab-|tabc'))]"
)
_MENUS = (
    f"//*[self::nav or @role='navigation' or @role='search' or {_of_class('navheader navfooter')}]"
)
_FOOTERS = (
    "//*[self::footer or @role='contentinfo' or self::div and (@id='footer' or @class='footer')]"
)
_IN_CONTENT = "ancestor::*[self::main or self::article or self::section or self::blockquote]"
_OUTGOING = "a[@href and not(starts-with(@href, '#'))]"
_IS_ARTICLE = (
    "//meta[@property='og:type' and @content='article'] | //body[contains(@class, 'single-post')]"
)
_IS_ARTICLE += " | //*[contains(@itemtype, 'Article') or contains(@itemtype, 'BlogPosting')]"
_OFF_THE_LINE = r"vertical-align\s*:\s*(su[pb])"
_CLASS_OFF_THE_LINE = re.compile(r"(?:^|[,}/])\s*+(?:span)?\.([\w-]+)\s*\{[^{}]*?" + _OFF_THE_LINE)
_LEAST_LINKS = 10  # A page with fewer, and no menu, belongs to no site.
_LONGEST_ARTICLE = 500_000  # characters
_CORE_SHARE = 0.8
_LEAST_TEXT = 50  # characters; "Loading…" is no content


def read_html(text: str, is_page: bool = True) -> Source:
    """Convert a page. One that is not from the web, such as a mail, keeps its surroundings."""
    require("files", "html_to_markdown", "lxml", "trafilatura")
    import html_to_markdown as converter
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = html.document_fromstring(encodable(text).encode() + b"<p></p>", parser)
    title, has_script = page.findtext(".//head/title"), bool(page.xpath("//script"))
    is_article = bool(page.xpath(_IS_ARTICLE))
    # A page may leave out its body's tag, and the parser then keeps its content in the head.
    for head in page.findall("head"):
        head.tag = "body"
    opened = set(re.findall(r"[\w-]+", " ".join(page.xpath("//@aria-controls | //@onclick"))))
    hidden = page.xpath(_HIDDEN, namespaces={"re": "http://exslt.org/regular-expressions"})
    for field in page.xpath("//select"):
        field.tail = " ".join(field.xpath(".//option[@selected]/text()")) + (field.tail or "")
    _mark_shifted(page)
    _drop([*page.iter(_NO_TEXT), *(each for each in hidden if each.get("id") not in opened)])
    if is_page:
        _trim(page, is_article)
    _spell_out(page)
    options = converter.ConversionOptions(
        preprocessing=converter.PreprocessingOptions(remove_forms=False, remove_navigation=False),
        strip_tags=["a"],
        skip_images=True,
        extract_metadata=False,
        hidden_content="all",
        compact_tables=True,
        highlight_style="none",
    )
    try:
        markdown = converter.convert(html.tostring(page, encoding="unicode"), options).content or ""
    except Exception as error:  # Its errors have no base class of their own.
        raise ValueError(f"it cannot be read as HTML: {error}") from None
    is_unread = has_script and len(markdown.strip()) < _LEAST_TEXT
    notes = ("it has next to no text outside its scripts, which are not run",) * is_unread
    return Source(with_table_headers(markdown.lstrip("\n")), true_title(title), notes=notes)


def _drop(elements: list[_Element]) -> None:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()


def _mark_shifted(page: _Element) -> None:
    """Give a span that the page's own styles raise or lower the tag that says so."""
    classes = dict(_CLASS_OFF_THE_LINE.findall("}".join(page.xpath("//style/text()"))))
    for span in list(page.iter("span")):
        own = re.findall(_OFF_THE_LINE, span.get("style", ""), re.IGNORECASE)
        span.tag = next(filter(None, (*own, *map(classes.get, span.classes))), "span").lower()


def _spell_out(page: _Element) -> None:
    """Write as text what is shown by other means: a place off the line, a picture, a number."""
    for small in reversed(list(page.iter("sup", "sub"))):
        small.tail = shifted(small.text_content(), small.tag) + (small.tail or "")
        small.drop_tree()
    for picture in page.xpath("//*[self::td or self::th][not(normalize-space())]//img[@alt]"):
        picture.tail = picture.get("alt")
    for field in page.xpath("//input[@value and (not(@type) or @type='text' or @type='number')]"):
        field.tail = f" {field.get('value')} {field.tail or ''}"
    for items in page.xpath("//ol[@reversed or li/@value]"):
        own, step = items.findall("li"), -1 if "reversed" in items.attrib else 1
        number, items.tag = len(own) if step < 0 else 1, "div"
        for item in own:
            stated = item.get("value") or (item is own[0] and items.get("start")) or ""
            number = int(stated) if re.fullmatch(r"\d{1,9}", stated) else number
            item.addprevious(alone := items.makeelement("ol", start=str(number)))
            alone.append(item)
            number += step


def _trim(page: _Element, is_article: bool) -> None:
    """Remove menus, teasers and footers. A page that links to no site keeps all but its menus."""
    is_of_site = page.xpath(f"{_MENUS}//{_OUTGOING} or count(//{_OUTGOING}) >= {_LEAST_LINKS}")
    _drop(page.xpath(f"{_MENUS}[not(.//h1 or .//main)]"))
    if not is_of_site:
        return
    _drop(page.xpath(f"{_FOOTERS}[not({_IN_CONTENT} or .//h1 or .//main)]"))
    marked = [] if is_article else page.xpath("//main | //*[@role='main']")
    core = marked[0] if marked else _core(page, is_article)
    if not core.xpath(".//h1") and (titles := core.xpath("preceding::h1[1]")) and is_article:
        core.insert(0, titles[0])
    sizes, links = _totals(page, len, "."), _totals(page, len, "ancestor-or-self::a[@href]")
    for inner in [core, *core.iterancestors()]:
        for other in [*inner.itersiblings(), *inner.itersiblings(preceding=True)]:
            is_twin = (other.tag, other.get("class")) == (inner.tag, inner.get("class"))
            is_extra = links[other] > 0.3 * sizes[other] or (is_article and not is_twin)
            _drop([other] if is_extra and not other.xpath(".//pre | .//th") else [])


def _core(page: _Element, is_article: bool) -> _Element:
    """Return the smallest element that holds most of what trafilatura takes for the content."""
    with warnings.catch_warnings(action="ignore"):  # It warns that it has no SOCKS proxy.
        from trafilatura import extract

    if len(page.text_content()) > _LONGEST_ARTICLE:
        return page
    found = _triples(extract(page, fast=True, include_comments=False) or "")
    weights = _totals(page, lambda text: len(_triples(text) & found), ".")
    holders = page.iter("div", "article", "section", "main", "td", "form")
    *_, core = page, *(e for e in holders if weights[e] >= max(1, _CORE_SHARE * weights[page]))
    if is_article:  # Buttons, teasers and comments stand within it too.
        extras = core.xpath(
            f".//*[self::div or self::aside or self::section or self::ul][.//{_OUTGOING}]"
        )
        _drop([e for e in extras if not weights[e] and not e.xpath(".//pre | .//table | .//h1")])
    return core


def _triples(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return set(zip(words, words[1:], words[2:], strict=False))


def _totals(page: _Element, measure: Callable[[str], int], within: str) -> Counter[_Element]:
    """Measure the texts that pass a test, and add that up for each element that holds them."""
    totals: Counter[_Element] = Counter()
    for text in page.xpath(f"//text()[normalize-space()][{within}]"):
        totals[text.getparent().getparent() if text.is_tail else text.getparent()] += measure(
            text.strip()
        )
    for element in reversed(list(page.iterdescendants())):
        totals[element.getparent()] += totals[element]
    return totals
