"""Text files, as people save them."""

import pytest

from fpdist.errors import DataError, UsageError

LONG = {"basket_cols": ("order",), "item_col": "item"}
ORDERS = "order,item,note\n1,crème,x\n1,tea,\n2,tea,y\n"
BASKETS = [["crème", "tea"], ["tea"]]


def test_awkward_names_come_back_as_typed(read, save):
    path = save('"x,y","7"" tin",007\nNA,null,crème\n7" tin,a""b, #1 ,\\n,\ufffd\n')
    assert read(path) == [
        ["#1", '7" tin', "\\n", 'a""b', "\ufffd"],
        ["007", '7" tin', "x,y"],
        ["NA", "crème", "null"],
    ]


def test_ragged_and_padded_rows_lose_no_item(read, save):
    assert read(save("a\n\nb,,c,,\n,,,\n  \na,b,c,d")) == [["a"], list("abcd"), ["b", "c"]]


def test_spmf_remarks_are_not_baskets_and_name_items(plan, read, save):
    text = "@CONVERTED_FROM_TEXT\n@ITEM=1= tea, a=b\n@ITEM=02=jam\n# a\n% b\n1  02 \n\n02\t3\n"
    path = save(text.replace("\n", "\r\n"), "shop.txt")
    assert read(path) == [["02", "1"], ["02", "3"]]
    assert plan(path).names.to_pydict() == {"item": ["1", "02"], "name": ["tea, a=b", "jam"]}


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a [1]/A B.CSV", "\ufeff" + ORDERS.replace("\n", "\r\n"), {}),
        ("a.csv.gz", ' Order ; ITEM ;\r\r1; "crème" ;\r;;\r 1 ;tea\xa0;\r"2";"tea";"a;b"', {}),
        ("a.txt", ORDERS.replace(",", "\t").encode("utf-16"), {"encoding": "UTF-16"}),
        ("a.csv", ORDERS.replace("x", "€").encode("cp1252"), {"encoding": "windows-1252"}),
        ("a.csv", '"Sales, May\n\n' + ORDERS, {"skip_rows": 1}),
        ("a.csv", ORDERS.replace("x", '"two\r\nlines"') + ORDERS, {}),
        ("a.csv", ORDERS.replace("x", r'"7\" tin"'), {"options": {"escape": "\\"}}),
        ("a.tsv", ORDERS.replace(",", "\t").replace("x", '"x'), {"options": {"quote": ""}}),
        ("a.csv", ORDERS.replace(",", "^"), {"options": {"delimiter": "^", "header": "true"}}),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value[:20] else "",
)
def test_a_table_as_saved(read, save, name, content, options):
    assert read(save(content, name), **LONG, **options) == BASKETS


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", "\ufeffcrème; tea\r\ntea;\r\n", {}),
        ("a.txt", "crème\ttea\ntea\n".encode("utf-16-be"), {"encoding": "utf-16-be"}),
        ("a.csv", "tea\n\ncrème,tea\ntea\n", {"skip_rows": 2}),
        ("a.csv", "0,crème,tea\n1,tea,\n", {"index_col": "0"}),
        ("a.csv", "first,Id\ncrème,7,tea\ntea,8\n", {"index_col": "id"}),
        ("a.csv", 'id,items\n1,"crème, tea"\n2,tea\n', {"items_col": "items", "item_sep": ","}),
        ("a.csv", ",crème,tea,jam,\n0,YES,2.5,no,\n,,,,\n1,,True,0,\n", {"layout": "one-hot"}),
        ("a.csv", '"crème,tea"\n"tea"\n', {"item_sep": ","}),
        ("a.csv", "CRÈME,Tea\ntea\n", {"ignore_case": True}),
    ],
)
def test_baskets_as_saved(read, save, name, content, options):
    assert read(save(content, name), **options) == BASKETS


def test_bare_separators_are_a_basket_where_empty_means_absent(read, save):
    assert read(save("a,b\n1,\n,\n\n,1\n"), layout="one-hot") == [[], ["a"], ["b"]]


def test_thousands_of_one_hot_columns(read, save):
    names = [f"item {n}" for n in range(8000)]
    path = save(",".join(names) + "\n" + "0," * 7999 + "1\n")
    assert read(path, layout="one-hot") == [["item 7999"]]


FAR = ORDERS + "3,tea,\n" * 6000  # more than the driver looks at


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (ORDERS.encode("cp1252"), LONG, "not valid utf-8.*encoding"),
        (
            FAR.encode() + b"4,caf\xe9,\n",
            LONG,
            "not valid utf-8 text, at the line '4,caf.*encoding",
        ),
        (FAR.encode() + b"4,\x81,\n", {**LONG, "encoding": "cp1252"}, "not valid cp1252"),
        (ORDERS.encode("utf-16"), LONG, "encoding"),
        (b"a\0,\0b\0\n\0", {}, "zero bytes.*encoding"),
        (ORDERS + "3,tea,green,x\n", LONG, "has 4 fields, but the header has 3: 3,tea,green,x"),
        (ORDERS + "Total,,3", LONG, "'Total' in 'order' looks like a row of totals"),
        (
            "order,item\n-,\n1,a\n2,b\n",
            LONG,
            "'-' in 'order' looks like a remark or a unit.*no data",
        ),
        (ORDERS + "3,te", LONG, "has 2 fields"),
        (FAR + '4,tea,"a\n', LONG, '(?s)does not close.*4,tea,"a'),
        ('a,b\n"a"b,c\n', {}, 'does not close.*"a"b,c'),
        ("a,b\n1,maybe\n", {"layout": "one-hot"}, "column 'b' holds 'maybe'"),
        ("order,item,w\n1,a,two\n", {**LONG, "weight_col": "w"}, "'w' holds 'two'"),
        (b"PK\x03\x04\x14", {}, "spreadsheet.*CSV"),
        ("\n\n", LONG, "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_data_is_shown(read, save, content, options, cause):
    with pytest.raises(DataError, match=cause):
        read(save(content), **options)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("Sales\n\n" + ORDERS.replace(",", ";"), LONG, "set skip_rows to 2"),
        ("# May\n# 2020\na,b\n", {}, "title.*skip_rows to 2"),
        ("a,\n1,7\n", {"layout": "one-hot"}, "Column 1.*no name.*index_col"),
        ("sep=;\na;b\n", {}, "skip_rows to 1 and sep to ';'"),
        ("milk 1,5%;tea\njam;tea\n", {}, "could be ',' or ';'.*sep"),
        (ORDERS, {**LONG, "item_col": "itme"}, "no such column.*Did you mean 'item'"),
        ("order,item,item\n1,a,b\n", LONG, "2 columns have that name"),
        (ORDERS, {**LONG, "encoding": "ansi!"}, "not a known encoding"),
        (ORDERS, {**LONG, "options": {"nullValue": "NA"}}, "nullValue"),
        ('id,items\n1,"a,b"\n2,a\n', {"index_col": "id"}, "one field.*item_sep"),
        ("id,items\n1,a\n", {"items_col": "items"}, "type string.*item_sep"),
        ("1 2\n2 3\n", {}, "one field.*item_sep"),
        (ORDERS, {}, "'order', 'item', 'note'.*basket_col and item_col"),
        ("no,a,b\n1,tea,jam\n2,tea,\n", {"index_col": 0}, "looks like a header.*skip_rows"),
    ],
)
def test_an_ambiguous_file_names_the_option(plan, save, content, options, cause):
    with pytest.raises(UsageError, match=cause):
        plan(save(content), **options)


def test_many_files_each_lose_their_own_title(read, save):
    save("May\n" + ORDERS, "in/a.csv")
    save("", "in/_SUCCESS")
    save("\n", "in/0.csv")
    folder = save("June\nORDER,Item,Note\n2,jam,\n", "in/b.csv.gz").parent
    assert read(folder, **LONG, skip_rows=1) == [["crème", "tea"], ["jam", "tea"]]


def test_files_may_have_their_columns_in_any_order(read, save):
    save(ORDERS, "in/a.csv")
    folder = save("item,order,note\njam,2,\n", "in/b.csv").parent
    assert read(folder / "*.csv", **LONG) == [["crème", "tea"], ["jam", "tea"]]


@pytest.mark.parametrize("start", ["CHICKEN,DUCK,RICE", "FEA1,tea", "x" * 255 + ",mustard"])
def test_words_are_not_taken_for_the_signs_of_other_formats(read, save, start):
    assert read(save(start + "\n")) == [sorted(start.split(","))]


def test_a_name_in_the_header_may_hold_another_separator(read, save):
    assert read(save("order;item;price, EUR\n1;tea;2,5\n"), **LONG) == [["tea"]]


def test_segments_weights_and_keys(rows, save):
    path = save("Order,Item,Shop,N\n1,a,x,2\n1,b,x,2.0\n1,c,,3\n,d,x,1\n")
    assert rows(path, **LONG, segment_cols=["shop"], weight_col="n", keep_key=True) == [
        ("1", "x", 2, ["a", "b"]),
        ("1", None, 3, ["c"]),
    ]


def test_baskets_with_a_segment_from_folders_and_a_weight_by_position(rows, save):
    save("2,a,b\n", "in/day=1/a.csv")
    folder = save("5,c\n", "in/day=2/a.csv").parents[1]
    found = rows(folder, segment_cols=["day"], weight_col="0")
    assert found == [(1, 2, ["a", "b"]), (2, 5, ["c"])]
