import numpy as np
import pytest

from fpdist.errors import DataError
from fpdist.inputs.sources.lists import list_array

pytestmark = pytest.mark.portable

MANY = [["milk", f"item {number}"] for number in range(2000)]
ODD = [[], [""], ["", "καφές", "☕"], ["a\0b"], ["a", None], [np.str_("a")], None]
LARGER_THAN_ITS_SAMPLE = [["x" * 100_000], ["x"] * 100_000]


@pytest.mark.parametrize("basket", ODD + LARGER_THAN_ITS_SAMPLE, ids=lambda b: repr(b)[:20])
@pytest.mark.parametrize("place", [0, 1, len(MANY)])
def test_many_lists_of_text_are_read_as_they_are(basket, place):
    rows = [*MANY[:place], basket, *MANY[place:]]
    lists = list_array(rows)
    lists.validate(full=True)
    assert lists.to_pylist() == rows


@pytest.mark.parametrize("basket", [("a", "b"), {"a"}, np.array(["a", "b"])], ids=type)
def test_another_kind_of_basket_among_the_lists(basket):
    assert list_array([MANY[0], basket, *MANY]).to_pylist() == [MANY[0], list(basket), *MANY]


@pytest.mark.parametrize(
    ("basket", "cause"),
    [(["a", 1], "mixed types"), ("a,b", "must be a list"), (["\ud800"], "plain values")],
    ids=["number", "text", "surrogate"],
)
def test_one_bad_basket_among_many_is_refused(basket, cause):
    with pytest.raises(DataError, match=cause):
        list_array([MANY[0], basket, *MANY])
