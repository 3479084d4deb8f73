"""An odd row has the same effect wherever it stands."""

from itertools import groupby
from operator import itemgetter

import openpyxl
import pytest

import fpdist
from fpdist.errors import DataError, UsageError
from tests.inputs.hinting import hinted

LONG = {"basket_col": "no", "item_col": "item"}


@pytest.fixture(params=["first", "last"])
def placed(request):
    return lambda odd, usual: odd + usual if request.param == "first" else usual + odd


def test_basket_files_with_different_separators(read, save, placed):
    first, second = placed(["milk;bread\n"], ["tea,jam\n"])
    save(first, "in/a.csv")
    folder = save(second, "in/b.csv").parent
    with pytest.raises(UsageError, match="set sep to"):
        read(folder)
    assert hinted(lambda **all: read(folder, **all), {})[0] == [["bread", "milk"], ["jam", "tea"]]


def test_tables_with_different_separators(read, save):
    save("no,item\n1,tea\n", "in/a.csv")
    assert read(save("no;item\n1;jam\n", "in/b.csv").parent, **LONG) == [["jam", "tea"]]


def test_a_separator_that_only_one_line_has(read, save, placed):
    found = read(save(placed("milk;bread\n", "tea\n" * 40_000), "a.txt"))
    assert found == [["bread", "milk"], *[["tea"]] * 40_000]


def test_a_key_with_a_trailing_zero(read, save, placed):
    path = save("no,item\n" + placed("1.0,jam\n", "2,x\n" * 400_000 + "1,tea\n"))
    assert read(path, **LONG) == [["jam", "tea"], ["x"]]
    assert read(path, **LONG, trailing_zero="keep") == [["jam"], ["tea"], ["x"]]


def test_an_item_with_a_trailing_zero(mine, save, placed):
    others = "2,13\n" * 200_000
    path = save("no,item\n" + placed("3,12.0\n" + others, others + "1,12\n" + others))
    with pytest.raises(UsageError, match=r"'12' and '12\.0'.*trailing_zero"):
        mine(path, **LONG)
    assert mine(path, **LONG, trailing_zero="drop").manifest.distinct_items == 2


def test_a_cell_like_the_header_is_data(read, save):
    path = save("id,tags\n1,tags\n2,tags|x\nid,tags\n3,tags\n4,y\n5,\n,\n")
    found = read(path, items_col="tags", item_sep="|")
    assert found == [["tags"], ["tags"], ["tags", "x"], ["y"]]


@pytest.mark.parametrize(("absent", "baskets"), [("", 10_100), ("0", 10_000)])
def test_bare_rows_of_a_one_hot_file(read, save, placed, absent, baskets):
    path = save("a,b\n" + placed(",\n" * 100, "1,1\n" * 9_999 + f"1,{absent}\n"))
    assert len(read(path, layout="one-hot")) == baskets


def test_a_long_quoted_item(read, save, placed):
    item = "x," * 100_000 + "y"
    assert read(save(placed(f'tea,"{item}"\n', "tea\n" * 9000)))[-1] == ["tea", item]


@pytest.mark.parametrize(
    ("where", "odd", "usual", "is_kept"),
    [
        ("p = '2026-03-15'", "2026-03-15 00:00:00,", "none,", True),
        ("p = q", "1.0,1", "a,b", True),
        ("p <> q", "1.0,1", "a,a", False),
    ],
)
def test_a_text_is_compared_by_what_it_holds(read, save, placed, where, odd, usual, is_kept):
    path = save("no,item,p,q\n" + placed(f"1,odd,{odd}\n", f"2,usual,{usual}\n" * 9000))
    assert read(path, **LONG, where=where) == [["odd"]] * is_kept


@pytest.fixture
def workbook(tmp_path):
    def write(cell):
        book = openpyxl.Workbook()
        for row in [["no", "item", "note"], [1, "tea", "#REF!"], [1, cell, ""]]:
            book.active.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write


def test_errors_in_a_workbook(mine, workbook):
    with pytest.raises(DataError, match="formulas in 'item' that were never calculated"):
        mine(workbook("=A1"), **LONG)
    with pytest.raises(DataError, match=r"#N/A in 'item'.*set missing to '#N/A'"):
        mine(workbook("#N/A"), **LONG)
    run = mine(workbook("#N/A"), **LONG, missing="#N/A").manifest
    assert (run.distinct_items, run.left_out) == (1, {"rows_without_item": 1})


def test_generators_whose_baskets_do_not_last():
    lines = [(1, "a"), (1, "b"), (2, "a"), (3, "c")]

    def reusing():
        basket = []
        for _, some in groupby(lines, itemgetter(0)):
            basket[:] = [item for _, item in some]
            yield basket

    grouped = ((item for _, item in some) for _, some in groupby(lines, itemgetter(0)))
    for baskets in (grouped, reusing()):
        found = fpdist.mine(baskets, min_count=1).to_pandas("itemsets")
        expected = {("a",): 2, ("b",): 1, ("c",): 1, ("a", "b"): 1}
        assert dict(zip(found["items"], found["freq"], strict=True)) == expected
