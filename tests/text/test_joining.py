import pytest

from bertchunker import Chunk
from bertchunker.text.placing import rejoin


def cut(text, *spans):
    return [Chunk(text[start:end], start, end, 0, 1.0) for start, end in spans]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("One two three four.", [(0, 13), (8, 19)]),
        ("One two three four.", [(0, 7), (8, 19)]),
        ("| a | b |\n| c | d |", [(0, 9), (10, 19)]),
        ("Code:\n\n    run()", [(0, 5), (11, 16)]),
    ],
    ids=["overlap", "within a sentence", "rows", "indent"],
)
def test_chunks_with_offsets_give_their_text_back(text, spans):
    assert rejoin(cut(text, *spans)) == (text, spans)


def test_the_overlap_of_bare_strings_is_found():
    text = "The lamp runs from a bank of batteries that twelve solar panels charge."
    assert rejoin([text[:50], text[14:]])[0] == text


def test_a_new_table_does_not_continue_the_one_before():
    first, second = "| a | b |\n|---|---|\n| 1 | 2 |", "| c | d |\n|---|---|\n| 3 | 4 |"
    assert rejoin([first, second])[0] == f"{first}\n\n{second}"
