"""A zipped office file: its XML parts, read within limits, and the links between them."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from bertchunker.reading.writing import true_title

MAX_UNPACKED_BYTES = 500_000_000  # of the parts that hold text
MAX_ELEMENTS = 2_000_000  # of one part, in memory at once; the converter takes no more

type Element = Any  # lxml has no types.

_MEDIA = re.compile(r".*\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|mp[34]|m4[av]|mov|wav|wmv)", re.I)


class Package:
    """The parts of a file, but for its pictures and films. `notes` names what is damaged."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {
            p.filename: p for p in self._zip.filelist if not _MEDIA.fullmatch(p.filename)
        }
        self._mended: dict[str, bytes] = {}
        self.notes: list[str] = []
        if (size := sum(part.file_size for part in self._parts.values())) > MAX_UNPACKED_BYTES:
            limit = f"the limit of {MAX_UNPACKED_BYTES // 10**6} MB"
            raise ValueError(f"unpacked, it has {size // 10**6:,} MB, which is over {limit}")

    def named(self, pattern: str) -> list[str]:
        """Return the parts whose names match."""
        return list(filter(re.compile(pattern).fullmatch, self._parts))

    def linked(self, name: str, kind: str) -> dict[str, str]:
        """Return the parts of a kind that a part links to, by id. The package's own name is ""."""
        folder, file = posixpath.split(name)
        links, paths = posixpath.join(folder, "_rels", f"{file}.rels"), {}
        for link in self.parse(links).iterfind("*[@Target]") if links in self._parts else ():
            path = self.beside(name, link.get("Target"))
            if re.search(f"/({kind})$", link.get("Type", "")) and path in self._parts:
                paths[link.get("Id")] = path
        return paths

    def beside(self, name: str, target: str) -> str:
        """Return the part that a link in another part leads to."""
        path = posixpath.join(posixpath.dirname(name), unquote(target))
        return posixpath.normpath(path).lstrip("/")

    def read(self, name: str) -> bytes:
        """Return a part, or what it has been edited to."""
        return self._mended.get(name) or self._zip.read(name)

    def main(self, usual: str) -> str:
        """Return the name of the main part."""
        return next(iter(self.linked("", "officeDocument").values()), usual)

    def parse(self, name: str, tag: str = "", take: Callable[[Element], object] = id) -> Element:
        """Return a part's tree. Each element with `tag` is handed to `take`, and not kept."""
        parser = etree.XMLPullParser(tag=tag or "none", recover=True, resolve_entities=False)
        held = 0
        with self._zip.open(self._parts[name]) as part:
            while piece := part.read(1 << 16):
                held += piece.count(b"<") - piece.count(b"</")
                if held > MAX_ELEMENTS:
                    raise ValueError(f"{name} is over the limit of {MAX_ELEMENTS:,} XML elements")
                parser.feed(piece)
                for _, element in parser.read_events():
                    take(element)
                    remove(element.itersiblings(tag, preceding=True))
                    held = 0
        if (root := parser.close()) is None:
            raise SyntaxError(f"{name} is no XML")
        if parser.feed_error_log.filter_from_fatals():
            self.notes.append(f"its part {name} is damaged, so text may be missing")
        return root

    def edit(self, *names: str) -> Iterator[Element]:
        """Yield the tree of each part, and keep what is done to it for `saved`."""
        for name in dict.fromkeys(names):
            yield (root := self.parse(name))
            self._mended[name] = etree.tostring(root, encoding="utf-8")

    def saved(self) -> bytes:
        """Return the file with its edited parts."""
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as saved:
            for name in self._parts:
                saved.writestr(name, self.read(name))
        return copy.getvalue()

    def title(self) -> str | None:
        """Return the title that the file states."""
        names = self.named(r"docProps/core\.xml|meta\.xml|.*\.opf")
        return true_title(self.parse(names[0]).findtext(".//{*}title")) if names else None


def attributes(*elements: Element) -> dict[str, str]:
    """Return the attributes of the elements that are not `None`, without their namespaces."""
    pairs = (pair for element in elements if element is not None for pair in element.items())
    return {name.rpartition("}")[2]: value for name, value in pairs}


def remove(elements: Iterable[Element]) -> None:
    """Take elements out of their tree."""
    for element in list(elements):
        element.getparent().remove(element)
