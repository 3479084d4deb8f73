"""Which first rows are taken for a table, a header or a title."""

import pyarrow as pa
import pytest

from fpdist.errors import UsageError
from fpdist.inputs.checks import basket_lines, tables


def rows(text):
    return [line.split(",") for line in text.split()]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,Transaction,Item 30-10-2016,09:58:11,1,Bread",
        "2016-10-30,Bread 2016-10-30,Jam 2016-10-31,Tea",
        "Sales bon,ware 1,tea 1,jam 2,tea",
        "order_id,product A,tea A,jam",
        "id,items T1,tea,jam T2,tea T3,a,b,c",
        "bon,ware " + "A,tea A,jam B,tea C,ham " * 2,
        "tea,jam TRUE,FALSE",
        "tea,jam,ham 1,,1 ,1,",
        " ".join(f"{n},tea,jam" for n in range(10)),
    ],
)
def test_a_table_is_refused(text):
    with pytest.raises(UsageError, match=r"looks like a table.*basket_col"):
        basket_lines.refuse_table(rows(text))


@pytest.mark.parametrize(
    "text",
    [
        "a,b a,c b,c",
        "x,y a,b a,b",
        "item1,item2 item3,item4 item3,item5",
        "007,NA,null 007,tea",
        "tea,jam 007,ham",
        "1,2,3 1,4,5 2,4,6 " * 4,
        "basket,tea jam tea,ham,jam",
        "0,1 1 0,1 0",
        ", , tea, ,",
        "22633,22632 " * 9 + "21756,22728,85123A",
        "85123A,71053 22633,22632,84879 21756 22728,POST 22086,21258 " * 3,
    ],
)
def test_baskets_are_not(text):
    basket_lines.refuse_table(rows(text))


def test_a_header_above_baskets():
    with pytest.raises(UsageError, match=r"looks like a header.*skip_rows"):
        basket_lines.refuse_table(rows("Item1,Item2,Item3 tea,jam, tea,,"))


def test_a_title_above_baskets():
    with pytest.raises(UsageError, match="skip_rows to 2"):
        basket_lines.refuse_title(rows("Sales" + " tea,jam" * 8), [0, *range(2, 10)])
    basket_lines.refuse_title(rows("tea" + " tea,jam" * 8), [0, *range(2, 10)])


def test_an_id_among_one_hot_columns():
    with pytest.raises(UsageError, match="index_col"):
        tables.refuse_other_columns(pa.table({"no": [str(n) for n in range(20)]}))
    tables.refuse_other_columns(pa.table({"tea": [str(n % 5) for n in range(20)]}))
