import mailbox
from email.message import EmailMessage

import pytest

from bertchunker import Chunker, read
from bertchunker.reading.reader import read_file

DATE = "Mon, 05 Feb 2024 09:30:00 +0100"


def mail(subject="Größe der Pumpe", body="It costs 40 €.\nFrom May on, 45."):
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = subject, "ann@example.org", DATE
    message.set_content(body, cte="base64")
    return message


def test_a_mail_has_its_fields_its_body_and_what_is_attached(saved):
    message = mail()
    message.add_alternative("<p>It costs <b>40</b> €.</p>", subtype="html")
    message.add_attachment(b"\x89PNG\r\n\x1a\n" * 999, "image", "png", filename="logo.png")
    message.add_attachment("# Seals\n\nKeep spares.", filename="care.md")
    message.add_attachment(b"Part;Price\nSeal;4", "application", "octet-stream", filename="a.csv")
    message.add_attachment(b"%PDF-1.4 cut short", "application", "pdf", filename="bad.pdf")
    with pytest.warns(UserWarning, match="bad.pdf is left out: it is damaged"):
        source = read(saved("a.eml", bytes(message)))
    assert source.title == "Größe der Pumpe"
    assert [block.strip() for block in source.text.split("\n\n")] == [
        "# Größe der Pumpe",
        f"From: ann@example.org\nDate: {DATE}",
        "It costs **40** €.",
        "## Attachment: care.md",
        "### Seals",
        "Keep spares.",
        "## Attachment: a.csv",
        "| Part | Price |\n| --- | --- |\n| Seal | 4 |",
    ]


def test_each_mail_of_a_mailbox_is_a_section(tmp_path):
    box = mailbox.mbox(tmp_path / "a.mbox")
    for subject in "Pumps", "Seals":
        box.add(mail(subject))
    box.close()
    chunks = Chunker(64).split(read(tmp_path / "a.mbox"))
    assert [chunk.headings for chunk in chunks] == [("Pumps",), ("Seals",)]
    assert all(chunk.text.endswith("40 €.\nFrom May on, 45.") for chunk in chunks)


def test_a_saved_web_page_is_its_page(saved):
    message = mail()
    message.set_content("<h1>Pumps</h1><p>Größe 4</p>", subtype="html", cte="quoted-printable")
    message.add_related("p {color: red}", subtype="css")
    assert read(saved("a.mht", bytes(message))).text.strip() == "# Pumps\n\nGröße 4"


def test_mails_within_mails_have_a_limit(saved):
    message = mail("Level 0")
    for level in range(1, 7):
        message, inner = mail(f"Level {level}"), message
        message.add_attachment(inner)
    with pytest.warns(UserWarning, match="limit of 4 mails within each other"):
        text = read(saved("a.eml", bytes(message))).text
    assert "Level 2" in text
    assert "Level 1" not in text


def test_a_wrong_charset_loses_nothing(saved):
    raw = "Subject: Size\nContent-Type: text/plain; charset=us-ascii\n\nGröße 4"
    assert read(saved("a.eml", raw)).text.endswith("Größe 4")


def test_outlooks_own_format_is_refused_by_its_name(saved):
    with pytest.raises(ValueError, match=r"Outlook message.*save it as \.eml"):
        read(saved("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)))


def test_an_invitation_shows_its_text_and_an_attached_script_has_no_headings(saved):
    message = mail(body="Come on Monday.")
    message.add_alternative("BEGIN:VCALENDAR", subtype="calendar")
    message.add_attachment("# Start it\nrun()", filename="a.py")
    text = read(saved("a.eml", bytes(message))).text
    assert text.endswith("Come on Monday.\n\n## Attachment: a.py\n\n```\n# Start it\nrun()\n\n```")


def test_a_mailbox_has_no_one_title(saved):
    box = b"".join(b"From ann\n" + bytes(mail(name)) + b"\n" for name in ("Pumps", "Seals"))
    assert read_file(str(saved("a.mbox", box)), None, False).title is None


def test_attachments_past_the_limit_are_named(saved, monkeypatch):
    monkeypatch.setattr("bertchunker.reading.mail.MAX_ATTACHED_LENGTH", 10)
    message = mail()
    for name in "a.txt", "b.txt":
        message.add_attachment(f"In {name}", filename=name)
    with pytest.warns(UserWarning, match=r"b\.txt is left out: it is over the limit"):
        assert read(saved("a.eml", bytes(message))).text.endswith("In a.txt")


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_line_that_opens_with_from_starts_no_mail(saved, count, end):
    body = "Hello,\n\nFrom 10:00 on it costs 5.\nNote: it was 4.\n\nFrom May, 6."
    one = f"From - Tue Jan 05 10:00:00 2027\nSubject: Pumps\n\n{body}\n\n".replace("\n", end)
    assert read(saved("a.mbox", one * count)).text == "\n\n".join([f"# Pumps\n\n{body}"] * count)


@pytest.mark.parametrize("kind", ['multipart/mixed; boundary="x"', "multipart/related", "text/csv"])
def test_the_only_part_of_a_mail_is_its_body(saved, kind):
    content = f"Subject: Pumps\nContent-Type: {kind}\n\nIt costs 5.\n"
    assert read(saved("a.eml", content)).text == "# Pumps\n\nIt costs 5."


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("ann@", "ann@"),
        ('"', '"'),
        ("=?utf-8?q?Ann=0ALee?= <a@example.org>", "Ann Lee <a@example.org>"),
        ('"=?utf-8?q?J=C3=BCrgen?=" <j@example.org>', '"Jürgen" <j@example.org>'),
    ],
)
def test_any_address_is_shown_as_it_is_written(saved, written, shown):
    content = f"Subject: Pumps\nTo: {written}\n\nIt costs 5.\n"
    assert read(saved("a.eml", content)).text == f"# Pumps\n\nTo: {shown}\n\nIt costs 5."
