"""Mails, mailboxes and saved web pages, with their attachments."""

import email
import email.policy
import mailbox
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from email.headerregistry import HeaderRegistry
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bertchunker.reading.decoding import NoDocumentError, decode
from bertchunker.reading.web import read_html
from bertchunker.reading.writing import fenced, heading, plain, true_title
from bertchunker.records import Source
from bertchunker.text.document import Document

MAX_DEPTH = 4  # of mails within mails
MAX_ATTACHED_LENGTH = 50_000_000  # characters, from all attachments of one mail

type Reader = Callable[[bytes, str, int], Source]  # from bytes, a file's name and a depth

# Headers are only shown, and the parser of addresses raises on many that mails really have.
_POLICY = email.policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
# Not every program escapes a body's "From". A mail starts only where its headers follow.
_FROM_IN_BODY = re.compile(
    rb"\nFrom (?!\S* .{0,40}\d:\d\d.{0,40} \d{4}.*\n[\w-]+:"
    rb"|\S* *\r?\n(?i:from|to|subject|date|received|return-path|message-id):)"
)


def read_mail(data: bytes, suffix: str, read: Reader, depth: int) -> Source:
    """Convert an `.eml`, `.mht` or `.mbox` file. `read` converts the attachments."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is over the limit of {MAX_DEPTH} mails within each other")
    data, notes = data.removeprefix(b"\xef\xbb\xbf").lstrip(), list[str]()
    blocks, title = list[str](), None
    for raw in _messages(data) if data.startswith(b"From ") else [data]:
        message = email.message_from_bytes(raw, policy=_POLICY)
        if not message.keys():
            raise ValueError("it is no mail, as it has no headers; --raw reads it as text")
        title = None if blocks else true_title(message["subject"])
        try:
            blocks += _blocks(message, suffix.startswith(".mht"), read, depth, notes)
        except RecursionError:
            raise ValueError("its parts are nested too deeply") from None
    return Source("\n\n".join(filter(None, blocks)), title, notes=tuple(notes), format="markdown")


def _messages(data: bytes) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:  # The library reads only files.
        (file := Path(folder, "box")).write_bytes(_FROM_IN_BODY.sub(b"\n>From ", data))
        with closing(mailbox.mbox(file)) as box:
            yield from (
                re.sub(rb"(?m)^>(>*From )", rb"\1", box.get_bytes(key)) for key in box.iterkeys()
            )


def _blocks(
    message: Any, is_page: bool, read: Reader, depth: int, notes: list[str]
) -> Iterator[str]:
    if not is_page:
        yield heading(" ".join(str(message["subject"] or "(no subject)").split()), 1)
        fields = (name for name in ("From", "To", "Cc", "Date") if name in message)
        yield plain("\n".join(" ".join(f"{name}: {message[name]}".split()) for name in fields))
    length = 0
    for part in _shown(message):
        kind, name = part.get_content_type(), part.get_filename()
        is_mail = kind == "message/rfc822"
        content = (
            part.get_payload(0).as_bytes() if is_mail else part.get_payload(decode=True) or b""
        )
        is_alone = kind.startswith("multipart/") or (part is message and kind.startswith("text/"))
        try:
            if (is_alone or kind in ("text/plain", "text/html")) and not name:
                text = _text(content, part.get_content_charset())
                yield read_html(text, is_page).text if kind == "text/html" else plain(text.strip())
            elif (name or is_mail) and not is_page and not kind.startswith("image/"):
                source = read(content, "attached.eml" if is_mail else name, depth + 1)
                if (length := length + len(source.text)) > MAX_ATTACHED_LENGTH:
                    raise ValueError(f"it is over the limit of {MAX_ATTACHED_LENGTH:,} characters")
                notes += (f"its attachment {name}: {note}" for note in source.notes)
                yield heading(f"Attachment: {' '.join((name or 'a mail').split())}", 2)
                yield _demoted(source)
        except ValueError as error:
            reason = "it is no document" if isinstance(error, NoDocumentError) else error
            notes.append(f"its part {name or kind} is left out: {reason}")


def _shown(part: Any) -> Iterator[Any]:
    """Yield the parts that a mail program shows. Of alternatives, that is the richest."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part  # One whose boundary is missing is shown as text.
        return
    inner = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        inner = [
            p for p in inner if p.is_multipart() or p.get_content_subtype() in ("html", "plain")
        ][-1:]
    yield from (leaf for each in inner for leaf in _shown(each))


def _text(content: bytes, charset: str | None) -> str:
    try:
        return decode(content, charset).text
    except ValueError, LookupError:  # Mails often state the wrong one.
        return decode(content).text


def _demoted(source: Source) -> str:
    """Return an attachment's text with its headings under that of the attachment."""
    if source.format in ("code", "rst"):
        return fenced(source.text)
    text, parts, done = source.text, list[str](), 0
    for start, end, level, title in Document(source).headings if text.strip() else ():
        if text.startswith("#", start) or text[end - 1] in "=-":
            parts += text[done:start], heading(title, level + 2)
            done = end
    return "".join([*parts, text[done:]]).strip()
