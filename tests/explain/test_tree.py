import re
from itertools import combinations
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from fpdist import DataError, LimitError, UsageError
from fpdist.cli import main
from fpdist.explain.tree import tree

HAN = [list(basket) for basket in ["facdgimp", "abcflmo", "bfhjo", "bcksp", "afcelpmn"]]


def sections(text):
    blocks = [block.split("\n") for block in text.strip().split("\n\n")]
    return {title: [line[2:] for line in lines] for title, *lines in blocks}


def run(file, *options):
    return (
        CliRunner()
        .invoke(main.commands["tree"], [str(file), *options], catch_exceptions=False)
        .output
    )


def test_the_pattern_base_and_conditional_tree_of_the_paper():
    shown = sections(tree(HAN, min_count=3, items=["p"]))
    assert shown["Conditional pattern base of {p}"][:2] == ["{c, f, a, m}:2", "{c, b}:1"]
    assert shown["Conditional tree of {p}"] == ["root", "└─ c:3 #1"]
    assert shown["Itemsets that end in {p}"] == ["{p}:3", "{c, p}:3"]


def test_the_walk_through_shows_what_the_command_prints(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "algorithm.md").read_text(encoding="utf-8")
    checked = 0
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "csv":
            (tmp_path / "han.txt").write_text(block)
        elif kind == "sh":
            _, _, file, *options = block.split()
            printed = sections(run(tmp_path / file, *options))
        elif kind == "text":
            assert sections(block).items() <= printed.items()
            checked += 1
        else:
            exec(block, {})
    assert checked == 6


@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(0, 5), max_size=7), min_size=1, max_size=9), st.integers(1, 3))
def test_each_frequent_itemset_is_shown_once_under_its_last_item(baskets, min_count):
    subsets = [set(items) for size in range(1, 7) for items in combinations(range(6), size)]
    counts = [(sorted(s), sum(s <= set(basket) for basket in baskets)) for s in subsets]
    expected = [(items, count) for items, count in counts if count >= min_count]
    found = []
    tree(baskets, min_count, groups=3)
    for (item,) in (items for items, _ in expected if len(items) == 1):
        for line in sections(tree(baskets, min_count, item))[f"Itemsets that end in {{{item}}}"]:
            *items, count = map(int, re.findall(r"\d+", line))
            found.append((sorted(items), count))
    assert sorted(found) == sorted(expected)


def test_names_stay_text(tmp_path):
    file = tmp_path / "baskets.csv"
    file.write_text('\ufeff007,"x,y", \x1b[2J ,,\r\n\r\n007,007,[b]緑茶\r\n', encoding="utf-8")
    shown = sections(run(file, "--min-count", "1"))
    assert shown["FP-tree"] == [
        "root",
        "└─ 007:2 #1",
        r"   ├─ '\x1b[2J':1 #2",
        "   │  └─ 'x,y':1 #3",
        "   └─ [b]緑茶:1 #4",
    ]


@pytest.mark.parametrize("baskets", [HAN, [], [None, []]])
def test_nothing_frequent_is_explained(baskets):
    assert "Nothing is frequent" in tree(baskets, min_count=5, groups=2)


def test_too_many_itemsets_are_not_listed():
    assert "too many to list" in tree([list(range(60))], min_count=1, items=[59])


@pytest.mark.parametrize(
    ("baskets", "options", "error", "message"),
    [
        (HAN, {"items": ["z"]}, UsageError, "z is not in the FP-tree, which has only c, f, a, b"),
        (HAN, {"items": ["p", "f"]}, UsageError, r"tree of \{p\}, which has only c\."),
        (HAN, {"groups": 0}, UsageError, "from 1 to 100"),
        (HAN, {"min_count": 0}, UsageError, "min_count is 0"),
        (HAN * 21, {}, LimitError, "105 baskets"),
        ([list(range(201))] * 3, {}, LimitError, "201 nodes"),
    ],
)
def test_refusals(baskets, options, error, message):
    with pytest.raises(error, match=message):
        tree(baskets, **{"min_count": 3, **options})


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("crème,b".encode("windows-1252"), DataError, "not valid utf-8.*Give encoding"),
        (b'a,b\na,"b', DataError, 'quote that does not close.*a,"b'),
        (b"a,b\n" * 30_000, LimitError, "too large to read"),
    ],
    ids=["encoding", "quote", "size"],
)
def test_files_that_are_refused(tmp_path, content, error, message):
    (tmp_path / "baskets.csv").write_bytes(content)
    with pytest.raises(error, match=message):
        run(tmp_path / "baskets.csv", "--min-count", "1")
