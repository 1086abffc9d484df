import io
import json

import pytest

from bertchunker import Chunker, read
from bertchunker.reading.decoding import read_rows

STAFF = [
    {"name": f"Jürgen {n}", "home": {"town": "Köln", "zip": n}, "skills": ["pumps", "seals"]}
    for n in range(30)
]


@pytest.mark.parametrize("indent", [None, 2])
def test_records_stay_whole_under_their_key_path(saved, indent):
    text = json.dumps({"firm": "ACME", "teams": {"field": STAFF}}, indent=indent)
    chunks = Chunker(64).split(read(saved("a.json", text)))
    records = [block for chunk in chunks for block in chunk.text.split("\n\n") if "name:" in block]
    assert records == [
        f"name: Jürgen {n}\nhome.town: Köln\nhome.zip: {n}\nskills: pumps, seals" for n in range(30)
    ]
    assert chunks[-1].headings == ("teams", "field")
    assert read(saved("a.json", text), raw=True).text == text


def test_lines_of_json_keep_their_figures_as_written(saved):
    text = '{"price": 1.50, "id": 12345678901234567890123}\n{"price": null, "id": 1e3}\n'
    assert read(saved("a.jsonl", text)).text == (
        "price: 1.50\nid: 12345678901234567890123\n\nprice: null\nid: 1e3"
    )


def test_a_long_records_sections_do_not_reach_into_the_next(saved):
    records = [
        {"id": 1, "staff": STAFF},
        {"id": "second", "note": "It is long enough to stand alone. " * 4},
    ]
    last = Chunker(64).split(read(saved("a.json", json.dumps(records))))[-1]
    assert ("id: second" in last.text, last.headings) == (True, ())


def test_what_is_no_json_stays_as_it_is(saved):
    with pytest.warns(UserWarning, match="it is no JSON"):
        assert read(saved("a.json", '// note\n{"a": 1}')).text == '// note\n{"a": 1}'


def test_only_what_is_nested_becomes_a_section(saved):
    text = read(
        saved("a.json", json.dumps({"name": "Pump", "log": "x" * 1000, "seal": {"size": 4}}))
    ).text
    assert text == f"name: Pump\nlog: {'x' * 1000}\n\n# seal\n\nsize: 4"


def test_each_bad_line_is_named_with_its_cause(monkeypatch):
    monkeypatch.setattr("bertchunker.reading.decoding.MAX_TEXT_LENGTH", 20)
    lines = io.BytesIO(b'[1]\n{}\n{"a"\n"' + b"x" * 50 + b'"\n{"a": 5}')
    rows = [str(row) for _, row in read_rows(lines, "f", lambda record: record["a"])]
    causes = "not a JSON object", "'a' is missing", "not JSON", "line 4: it is over the limit", "5"
    assert all(cause in row for cause, row in zip(causes, rows, strict=True))


def test_a_key_that_is_repeated_keeps_all_its_values(saved):
    source = read(saved("a.json", '{"//": "First note", "price": 5, "//": "Second note"}'))
    assert source.text == "//: First note, Second note\nprice: 5"
