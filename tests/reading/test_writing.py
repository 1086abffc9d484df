import pytest

from bertchunker.reading.writing import shifted


@pytest.mark.parametrize(
    ("text", "above", "below"),
    [
        ("6", "⁶", "₆"),
        ("−12", "⁻¹²", "₋₁₂"),
        ("1, 2 ", "¹, ² ", "₁, ₂ "),
        ("n", "^n", "_n"),
        (" 1.5 ", " ^(1.5) ", " _(1.5) "),
        ("x+1", "^(x+1)", "_(x+1)"),
        ("(a)", "^(a)", "_(a)"),
        ("st", "st", "st"),
        ("[3]", "[3]", "[3]"),
        ("®", "®", "®"),
        ("", "", ""),
    ],
)
def test_text_off_the_line_joins_no_figure(text, above, below):
    assert (shifted(text, "superscript"), shifted(text, -25000)) == (above, below)
