import pytest

from fpdist.errors import UsageError
from fpdist.inputs.layout import Layout
from fpdist.inputs.options import Source


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"layout": "wide"}, "baskets, long, one-hot or attributes"),
        ({"item_col": "a"}, "needs both basket_col and item_col"),
        ({"layout": "one-hot", "item_col": "a"}, "item_col is for the long layout"),
        ({"basket_cols": "a", "item_col": "b", "index_col": 0}, "index_col is for the baskets"),
    ],
)
def test_options_that_contradict_each_other(options, cause):
    with pytest.raises(UsageError, match=cause):
        Layout(**options)


def test_a_column_plays_one_part():
    with pytest.raises(UsageError, match="no other part"):
        Layout(basket_cols="a", item_col="A").roles(["a", "b"])


def test_a_separator_is_one_character_or_its_name():
    assert Source("a", sep="\\t").sep == Source("a", sep="TAB").sep == "\t"
    with pytest.raises(UsageError, match="one character"):
        Source("a", sep="::")
