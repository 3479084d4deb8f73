import pytest

import fpdist
from tests.oracle import baskets_of


@pytest.fixture
def baskets():
    """With ids for items: 1 and 2 go together, and 3 and 4."""
    letters = baskets_of("ab*40 a*10 b*20 cd*30 c*30 d*5 e*60 abe*5")
    return [["abcde".index(letter) + 1 for letter in basket] for basket in letters]


@pytest.fixture
def naming():
    products = {"item": [1, 2, 3], "title": ["<b>gin</b>", "tonic, dry", "tea"]}
    return {"item_info": products, "name_cols": "title"}


@pytest.fixture
def result(baskets, naming):
    return fpdist.mine(baskets, min_count=5, min_confidence=0.5, **naming)


@pytest.fixture
def comparison(baskets, naming):
    later = [*baskets, *[[1]] * 150, *[[4, 5]] * 40]
    return fpdist.compare(baskets, later, min_count=5, min_confidence=0.5, **naming)
