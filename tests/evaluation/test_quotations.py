import json

import pytest

from bertchunker import Chunker
from bertchunker.cli import main
from bertchunker.evaluation import (
    Blended,
    Embedder,
    Question,
    QuestionSet,
    evaluate_retrieval,
    read_quoted_questions,
)
from conftest import MINILM, ROOT

EXAMPLE = [str(ROOT / "examples" / name) for name in ("lighthouse.md", "questions.csv")]
PUMP = (
    "# Pump\n\nThe **seals** last six\nmonths; it’s in [the log](https://a.org/log). Keep it dry."
)


@pytest.fixture
def read(tmp_path):
    """Return a function that saves questions among two documents, and reads them."""
    (tmp_path / "pump.md").write_text(PUMP, encoding="utf-8")
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "tap.txt").write_text("Die Straße ist naß. Keep it dry.", encoding="utf-8")

    def read(content, name="questions.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        data, problems = read_quoted_questions(tmp_path / name, tmp_path)
        found = [
            (q.text, *(data.texts[q.document][start:end] for start, end in q.evidence))
            for q in data.questions
        ]
        return found, problems

    return read


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("the seals last six months", "The **seals** last six\nmonths"),
        ("“it's in the log. Keep”", "it’s in [the log](https://a.org/log). Keep"),
        ("STRASSE IST NASS", "Straße ist naß"),
    ],
)
def test_a_quotation_is_found_as_a_reader_would_type_it(read, quotation, found):
    assert read(f"question,evidence\nWhy?,{quotation}\n") == ([("Why?", found)], [])


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('Evidence ; Question;Notes\r\n"six\r\nmonths";When, then?;x\r\n;;\r\n', "utf-8-sig"),
        ("My questions\t\n\nquery\tquote\nWhen, then?\tsix months", "utf-16"),
        ('sep=,\n"question","quotation"\r"When, then?", "six months",,\r', "utf-8"),
    ],
)
def test_csv_is_read_as_spreadsheets_save_it(read, content, encoding):
    assert read(content, encoding=encoding) == ([("When, then?", "six\nmonths")], [])


def test_a_question_may_have_several_quotations(read):
    line = json.dumps({"question": "Q", "evidence": ["seals", "Keep it"], "file": "pump"})
    assert read(line, "q.jsonl") == ([("Q", "seals", "Keep it")], [])
    content = "question,evidence,document\nQ,Keep it,sub\\TAP.txt\nQ,Die,tap.txt"
    assert read(content, "q.jsonl.csv")[0] == [("Q", "Keep it", "Die")]


def test_what_is_left_out_is_named(read, tmp_path):
    (tmp_path / "photo.png").write_bytes((ROOT / "docs" / "viewer.png").read_bytes())
    (tmp_path / "report.pdf").write_bytes(b"%PDF-1.4 and no more")
    rows = "A,seals", "B,nine years", "C,keep it dry", "D,", "E,six,other.md", "F,six,,months"
    found, problems = read("\n".join(["question,evidence,document", *rows]))
    assert found == [("A", "seals")]
    expected = [
        "report.pdf",
        "line 3: the quotation 'nine years' is not in any document",
        "line 4: the quotation 'keep it dry' is in 2 places (pump.md, tap.txt)",
        "line 5: it needs both",
        "line 6: there is no document 'other.md'",
        "line 7: it has too many cells",
    ]
    assert all(part in problem for part, problem in zip(expected, problems, strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Why?,seals", "needs a header"),
        ("question,evidence", "no questions"),
        ("question,evidence\nWhy?,?!", "no quotation was found.*line 2"),
    ],
)
def test_a_file_with_nothing_to_measure_is_an_error(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_the_command_measures_the_rest_and_says_so(read, tmp_path, capsys):
    read("question,evidence\nHow long do seals last?,six months\nWhy?,nine years")
    assert main(["evaluate", "retrieval", str(tmp_path), str(tmp_path / "questions.csv")]) == 1
    output = capsys.readouterr()
    assert "nine years" in output.err
    assert "| 100.0 " in output.out


def test_the_command_gives_the_gains_of_size_and_blending(capsys):
    assert main(["evaluate", "retrieval", *EXAMPLE, "--compare", "blend", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["splitter"], row["limit"]) for row in rows] == [
        (splitter, limit) for limit in (256, 80) for splitter in ("bertchunker", "blend")
    ]
    large, _, small, blended = (row["budget_recall"] for row in rows)
    assert rows[3]["retriever"] == MINILM
    assert rows[3]["gain"] == pytest.approx(blended - small)
    assert rows[3]["gain_over_largest"] == pytest.approx(blended - large)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (EXAMPLE[1:], "both the documents"),
        ([*EXAMPLE, "--compare", "blend", "--retriever", "bm25"], "needs vectors"),
        ([*EXAMPLE, "--embedder", MINILM, "--sizes", "64", "300"], "(300) is over the 256"),
        ([*EXAMPLE, "--retriever", MINILM, "--sizes", "900", "--no-sections"], "--truncate"),
    ],
)
def test_the_command_names_what_it_cannot_measure(capsys, arguments, message):
    assert main(["evaluate", "retrieval", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_blended_chunks_are_ranked_by_their_blended_vectors(minilm):
    answer = "They must be replaced every six months."
    texts = [f"The {thing}.\n\n{answer}" for thing in ("tap has two filters", "pump has two seals")]
    span = texts[1].index(answer), len(texts[1])
    data = QuestionSet(texts, [Question("When must the pump's seals be replaced?", 1, [span])])
    plain, blended = (
        evaluate_retrieval(data, splitter, Embedder(minilm), k=2).recall
        for splitter in (Chunker(10), Blended(Chunker(10)))
    )
    assert (plain, blended) == ([0], [1])
