import pytest

from fpdist.inputs.memory.lists import list_array

LONG = [f"item {number}" for number in range(200)]


@pytest.mark.parametrize("basket", [[], [""], ["", "καφές", ""], ["a\0b"], ["a", None], None])
def test_long_baskets_of_text_are_read_as_they_are(basket):
    for rows in ([LONG, basket], [basket, LONG], [LONG, basket, LONG]):
        lists = list_array(rows)
        lists.validate(full=True)
        assert lists.to_pylist() == rows
