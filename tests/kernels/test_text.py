import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fpdist.arrays import texts


@pytest.mark.portable
@settings(max_examples=30)
@given(st.lists(st.text(max_size=30), min_size=2, max_size=20), st.integers(0, 1))
def test_taking_many_texts_is_as_in_arrow(values, skipped):
    values = pa.array(values, pa.string())[skipped:]
    places = np.random.default_rng(1).integers(len(values), size=texts.MANY_TEXTS)
    taken = texts.take(values, places)
    taken.validate(full=True)
    assert taken.equals(values.take(places))
