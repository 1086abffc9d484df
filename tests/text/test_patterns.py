import pytest

from bertchunker.text.patterns import CAPTION, LIST_ITEM, roman_value


def test_a_caption_is_a_label_with_its_number_or_a_warning():
    for line in "Figure 3: Yields", "Tab. A1", "Рисунок 2", "図1", "Note: mind the gap", "WARNING":
        assert CAPTION.match(line)
    for line in "Table manners", "Note 1. Leases", "Риски 2020", "Tips for travellers":
        assert not CAPTION.match(line)


def test_an_item_opens_with_a_bullet_or_a_counter():
    assert all(map(LIST_ITEM.match, ["- a", "– a", "•a", "12. a", "(3) a", "b) a", "(iv) a"]))
    assert not any(map(LIST_ITEM.match, ["-5 degrees", "1999. Then", "3.5 litres", "*so*"]))


@pytest.mark.parametrize(
    ("numeral", "value"), [("iv", 4), ("XLIX", 49), ("cxii", 112), ("civil", None), ("", None)]
)
def test_roman_numerals(numeral, value):
    assert roman_value(numeral) == value
