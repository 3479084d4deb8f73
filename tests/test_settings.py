from dataclasses import dataclass

import pytest

from fpdist.errors import UsageError
from fpdist.settings import RuleSettings, SearchSettings, Settings, Trait
from fpdist.settings.declare import Declared, same_as


def test_options_are_found_by_their_traits():
    assert Settings.options(Trait.ITEM_TABLE_COLUMN) == (
        "item_key",
        "name_cols",
        "levels",
        "across",
    )
    assert set(Settings.options(Trait.CHANGEABLE)) == {*RuleSettings.parameters(), "max_rules"}
    given = Settings(min_confidence=0.5, max_p_value=0, include_items=["a"])
    assert given.further_filters == ("max_p_value",)
    assert given.given(Trait.CONSTRAINT) == ("include_items",)


def test_each_part_is_checked_alone_and_among_the_others():
    for group in (SearchSettings, Settings):
        with pytest.raises(UsageError, match="min_length is above max_length"):
            group(min_length=3, max_length=2)


def test_a_declaration_can_be_used_again():
    @dataclass(frozen=True)
    class Other(Declared):
        min_confidence: float = same_as(RuleSettings, "min_confidence", default=0.1)

    assert Other(None).min_confidence == 0.1
    with pytest.raises(UsageError, match="must be from 0 to 1"):
        Other(2)
