import pytest

from fpdist.inputs.cleaning import Cleaning

DECOMPOSED = "cafe\u0301\xa0noir"


def test_listed_items_are_cleaned_like_those_of_the_data(plan, read, save):
    typed = ["ΚΑΦΕΣ", "İNCİR", f" {DECOMPOSED}", "12.0"]
    path, options = save(",".join(typed)), {"ignore_case": True, "trailing_zero": "drop"}
    cleaning = Cleaning.of(plan(path, **options).description)
    assert cleaning.listed([*typed, 7, None]) == ["καφες", "incir", "café noir", "12", 7, None]
    assert read(path, **options) == [sorted(cleaning.listed(typed))]


@pytest.mark.parametrize(
    ("recorded", "items"),
    [
        ({"format": "csv", "ignore_case": False}, ["ΚΑΦΕΣ", "İ", DECOMPOSED]),
        ({"format": "csv", "ignore_case": True}, ["καφες", "i\u0307", DECOMPOSED]),
        ({"layout": "baskets", "ignore_case": True}, ["καφεσ", "i", DECOMPOSED]),
    ],
)
def test_results_of_format_1_still_match_their_items(read, save, recorded, items):
    assert read(save(f"ΚΑΦΕΣ, İ,{DECOMPOSED}"), like=recorded) == [sorted(items)]


def test_new_baskets_have_the_old_layout_if_they_fit_it(plan, read, save):
    like = plan(save("no,item\n1,a\n"), basket_col="no", item_col="item").description
    assert read(save("No,Item\n1,a\n1,b\n"), like=like) == [["a", "b"]]
    assert read(save("a,b\nc\n"), like=like) == [["a", "b"], ["c"]]
