"""Headings are true and plain, and blocks stay whole, in the markups that people index."""

import base64
import textwrap
from random import Random

import pytest

from bertchunker import Chunker, Document
from bertchunker.text.titles import is_real_title
from promises import check_promises, texts_of

P = (
    "The pump lifts water from the well into a tank on the roof. Its motor runs for an hour each "
    "morning. A float switch stops it when the tank is full. Sand wears the impeller over the "
    "years, so a filter sits at the foot of the pipe. Clean that filter in spring and in autumn."
)


def paths(text, size=80):
    return list(dict.fromkeys(chunk.headings for chunk in check_promises(Chunker(size), text)))


def titles(text):
    return [heading.title for heading in Document(text).headings]


def is_whole(block, text, size):
    return any(block.strip() in chunk.text for chunk in check_promises(Chunker(size), text))


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Pump care\n# draft\n\nauthor: ops\n---",
        '\ufeff---\nid: pump\ntitle: "Pump care" # short\ntags:\n- water\n...',
        "---\ntitle: >-\n  Pump\n  care\n---",
        "+++\n# draft\ntitle = 'Pump care'\n\n[menu]\ntitle = 'Pumps'\n+++",
    ],
)
def test_the_title_in_front_matter_leads_every_path(front):
    text = f"{front}\n\n{P}\n\n# Seals\n\n{P}"
    assert paths(text) == [("Pump care",), ("Pump care", "Seals")]
    assert is_whole(front, text, 40)
    assert Chunker().split(f"{front}\n# Pump care\nShort.")[0].headings == ("Pump care",)


def test_prose_between_two_rules_is_no_front_matter():
    assert Document(f"---\n\n{P}\n\n---\n\n{P}").blocks == []


@pytest.mark.parametrize(
    "block",
    [
        "    # install it\n    pip install pump. Then wait.\n\n    pump --start",
        "<!--\n# Old notes\n\nSeals\n---\n-->",
        "<div>\n# Not one\n</div>",
        "1. Run this:\n\n   ```sh\n   # install it\n   ```",
        "\xa0\xa0\xa0 # apt-get install pump\n    # reboot",
    ],
)
def test_code_and_comments_hold_no_headings(block):
    text = f"# Setup\n\n{P}\n\n{block}\n\n{P}"
    assert paths(text) == [("Setup",)]
    assert is_whole(block, text, 30)


def test_a_heading_in_a_quotation_ends_no_section():
    text = f"## Setup\n\n{P}\n\n> # Note\n> {P}\n\n## Seals\n\n{P}"
    assert {path[0] for path in paths(text)} == {"Setup", "Seals"}


def test_a_shell_prompt_in_text_from_a_pdf_is_no_heading():
    lines = textwrap.fill(P, 60)
    assert titles(f"{lines}\n{lines}\n# apt-get install pump\n{lines}") == []


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("# **Pump** [care](https://example.org) {#care}", "Pump care"),
        ('## Seals<a name="s"></a>', "Seals"),
        ("# A\\.B", "A.B"),
        ("### `add <name>` &amp; List<T> {/* #add */}", "add <name> & List<T>"),
        ("Tom &amp; *Jerry*\n===", "Tom & Jerry"),
        ("\\section*{The \\emph{new} R\\&D~lab}\\label{lab}", "The new R&D lab"),
        ("The ``pump`` :ref:`API <api>`\n^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n", "The pump API"),
    ],
)
def test_titles_are_plain_text(line, title):
    assert titles(f"{line}\n{P}") == [title]


@pytest.mark.parametrize(
    "headings",
    [
        ("======\n Pump\n======", "Seals\n=====", "Rings\n~~~~~", ".. _oil:\n\nOil\n====="),
        ("Pump\n####", "Seals\n*****", "Rings\n+++++", "Oil\n****"),
        ("\\title{Pump}", "\\section{Seals}", "\\subsection[R]{Rings}", "\\section{Oil}"),
        ("# Pump", "## Seals", "**Rings**", "## Oil"),
    ],
)
def test_other_markups_get_their_levels(headings):
    text = "\n\n".join(f"{heading}\n\n{P}" for heading in headings)
    assert paths(text, 128) == [
        ("Pump",),
        ("Pump", "Seals"),
        ("Pump", "Seals", "Rings"),
        ("Pump", "Oil"),
    ]


@pytest.mark.parametrize("line", ["**Note:**", "**Never run it dry.**", "**pump.toml**"])
def test_a_bold_label_is_no_heading(line):
    assert titles(f"{P}\n\n{line}\n\n{P}") == []


@pytest.mark.parametrize(("gap", "indent"), [("\n\n", ""), ("\n\n", "    "), ("\n", "")])
def test_numbered_headings_nest(gap, indent):
    body = textwrap.indent(textwrap.fill(P, 60), indent)
    names = "5. Software", "5.13. Where is it?", "5.13.1 Drivers", "Chapter 6. Archives"
    text = gap.join(f"{name}{gap}{body}" for name in names)
    assert paths(text) == paths(f"\ufeff{text}") == [names[:1], names[:2], names[:3], names[3:]]


def test_a_number_nests_only_under_its_own_start():
    names = "Authors", "2.7 Booting", "3.1.5 Testing"
    assert paths("\n\n".join(f"{name}\n\n{P}" for name in names)) == [(name,) for name in names]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["File", "Edit", "View", "Help"],
        ["Footwear", "$ 33,135", "Apparel", "13,843", "Total Revenues"],
        ["Gross margin", "43.5 % 46.0 %", "Net income", "-", "Equipment"],
        ["Choose one of these:", "Save As", "Print Preview"],
        ["1. Fill the tank", "2. Close the valve", "3. Start the motor"],
        ["Table 3"],
    ],
)
def test_labels_menus_and_steps_are_no_headings(lines, gap):
    body = textwrap.fill(P, 70)
    assert titles(gap.join([body, *lines, body])) == []


def test_indented_prose_is_cut_between_sentences():
    text = textwrap.indent(textwrap.fill(f"{P} {P}", 50), "    ")
    assert all(chunk.text.endswith(".") for chunk in check_promises(Chunker(40), text))


@pytest.mark.parametrize(
    "opening",
    ["import os", '"""Pumps.\n\nAnd wells.\n"""', "LIMIT = 3", f'"""\n{textwrap.fill(P, 9)}\n"""'],
)
def test_source_code_has_no_headings_and_is_cut_between_definitions(opening):
    definitions = [
        f"# Starts pump {n}\n@retry\ndef start_{n}(well):\n    # Prime it. Then wait.\n"
        f"    well.prime()\n\n    return well.run(speed={n})"
        for n in range(9)
    ]
    text = "\n\n\n".join([f"# Pump control\n{opening}", *definitions])
    chunks = check_promises(Chunker(100), text)
    assert {chunk.headings for chunk in chunks} == {()}
    assert all(chunk.text.startswith("# Starts pump") for chunk in chunks[1:])


ROWS = [f"| {day} | It rained. We left. |" for day in range(3)]


@pytest.mark.parametrize(
    "block",
    [
        "$$\na = b.\n\\\\\nC = d\n$$",
        "\\begin{equation}\na = b.\n\nC = d\n\\end{equation}",
        "\\[\na = b. C = d\n\\]",
        "It is $$a = b. C = d$$ here.",
        "\n".join(["", "| Day | Note |", "|---|---|", *ROWS, ""]),
        "\nday,note\n1,It rained. We left.\n2,Sun\n3,Fog\n",
        "<table><tr><td>It rained. We left.</td></tr>\n\n<tr><td>Sun</td></tr></table>",
        "See [Part 1. Read first](https://example.org) for more.",
    ],
)
def test_a_block_that_fits_stays_whole(block):
    [size] = Chunker().count([block])
    for limit in range(size, size + 40, 5):
        assert is_whole(block, f"{P}\n{block}\n{P}", limit)


def test_a_link_stays_whole_in_a_sentence_that_is_too_long():
    link = "[the long and winding road](road.md)"
    assert all(is_whole(link, f"{'rain ' * n}{link}{' rain' * 30}", 20) for n in range(9, 20))


def test_an_html_table_on_one_line_is_cut_between_rows():
    rows = [f"<tr><td>Day {n}</td><td>It rained. We left.</td></tr>" for n in range(30)]
    chunks = check_promises(Chunker(100), f"{P}\n\n<table>{''.join(rows)}</table>")
    assert len(chunks) > 5
    assert all(chunk.text.startswith(("<table>", "<tr>")) for chunk in chunks[1:])


@pytest.mark.parametrize("settings", [{}, {"chunk_overlap": 30}, {"tokenizer": len}])
def test_base64_that_fits_in_no_chunk_is_left_out(settings):
    payload = base64.b64encode(Random(0).randbytes(300_000)).decode()
    small = "![dot](data:image/gif;base64,R0lGODlh)"
    text = f"# Chart\n\n{P}\n\n![chart](data:image/png;base64,{payload})\n\n# Dot\n\n{small} {P}"
    chunks = Chunker(**settings).split(text)
    assert len(chunks) < 7
    assert all(chunk.text == text[chunk.start : chunk.end] for chunk in chunks)
    assert chunks[-1].headings == ("Dot",)
    if "chunk_overlap" not in settings:
        kept = "".join(texts_of(chunks)).split()
        assert "".join(kept) == "".join(text.replace(payload, "").split())


@pytest.mark.parametrize(
    "title",
    [
        "report_v2.pdf",
        "Microsoft Word - Draft",
        "0000320187-23-000039",
        "Untitled",
        "",
        "a1b2c3d4e5",
    ],
)
def test_a_file_name_or_an_id_is_no_title(title):
    assert not is_real_title(title)


@pytest.mark.parametrize("title", ["Pump care", "Node.js", "GPT-4", "Report 2023", "茶园手册"])
def test_a_real_title_is_one(title):
    assert is_real_title(title)
