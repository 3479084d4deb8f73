import pyarrow as pa
import pytest

import fpdist
from fpdist.errors import UsageError
from fpdist.inputs.recipe import Recipe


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
        Recipe(**options).check_layout()


def test_a_column_plays_one_part():
    with pytest.raises(UsageError, match="no other part"):
        fpdist.mine(pa.table({"a": [1], "b": [2]}), basket_col="a", item_col="A", min_count=1)


def test_a_separator_is_one_character_or_its_name():
    assert Recipe("a", sep="\\t").sep == Recipe("a", sep="TAB").sep == "\t"
    with pytest.raises(UsageError, match="one character"):
        Recipe("a", sep="::")
