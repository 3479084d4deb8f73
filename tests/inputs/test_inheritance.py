"""New baskets are read as the mined ones were, under any reading options and on each interface."""

import math
import random

import pandas as pd
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import fpdist
from fpdist.cli import main
from fpdist.cli.options.shared import flag
from fpdist.errors import UsageError

GOODS = ["11", "12", "13", "Crème"]


def saved_in_some_way(rng, path):
    """Write random baskets in a random way, and give the reading options and the mining ones."""
    layout = rng.choice(["long", "long", "joined", "lines", "one-hot", "attributes"])
    baskets = [rng.sample(GOODS, rng.randint(1, 3)) for _ in range(40)]
    reading, mining = {}, {}
    if rng.random() < 0.5 and layout != "one-hot":
        reading["ignore_case"] = True
        baskets = [[rng.choice([item, item.upper()]) for item in b] for b in baskets]
    if rng.random() < 0.5 and layout != "one-hot":
        reading["missing"] = "none"
        baskets = [[*b, "none"] if n % 3 == 0 else b for n, b in enumerate(baskets)]
    shops = [rng.choice("xy") for _ in baskets]

    if layout == "long":
        header = ["no", "shop", "item", "price"]
        fills = rng.random() < 0.4
        rows = [
            ["" if fills and k else 500 + n, shops[n], item, rng.choice(["1.200", "0,5", "37.000"])]
            for n, basket in enumerate(baskets)
            for k, item in enumerate(basket)
        ]
        has_header = rng.random() < 0.6
        no, shop, item, price = header if has_header else ["0", "1", "2", "3"]
        reading |= {"basket_col": no, "item_col": rng.choice([item, f"concat(`{item}`, '!')"])}
        reading |= {"decimal": ",", **({"fill_down": no} if fills else {})}
        reading |= {} if has_header else {"header": False}
        reading |= {"where": f"`{price}` > 1"} if rng.random() < 0.5 else {}
        mining["value_col"] = rng.choice([price, f"`{price}` * 2"])
        rows = [header, *rows] if has_header else rows
    elif layout == "joined":
        shop = "shop"
        rows = [["shop", "goods"], *([shops[n], "/".join(b)] for n, b in enumerate(baskets))]
        reading |= {"items_col": "goods", "item_sep": "/"}
    elif layout == "lines":
        shop = "1"
        rows = [[500 + n, shops[n], *basket] for n, basket in enumerate(baskets)]
        reading |= {"index_col": 0, "layout": "baskets"}
    elif layout == "one-hot":
        shop = "shop"
        flags = [[500 + n, shops[n], *(int(g in b) for g in GOODS)] for n, b in enumerate(baskets)]
        rows = [["no", "shop", *GOODS], *flags]
        reading |= {"layout": "one-hot", "index_col": "no"}
    else:
        shop = "shop"
        cells = ([shops[n], basket[0], rng.randrange(90)] for n, basket in enumerate(baskets))
        rows = [["shop", "first", "age"], *cells]
        reading |= {"layout": "attributes", "bins": {"age": 3}}
    if rng.random() < 0.5:
        mining["segment_cols"] = shop
    elif layout in ("lines", "one-hot"):
        reading["ignore_col"] = shop

    title = ["Sales", ""] if rng.random() < 0.5 else []
    sep, encoding = rng.choice([";", "~"]), rng.choice(["utf-8", "cp1252", "utf-16"])
    lines = [*title, *(sep.join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines), encoding)
    reading |= {"sep": sep, "encoding": encoding, "skip_rows": len(title)}
    return reading, mining | {"min_count": 2, "min_confidence": 0.1}


def by_rule(rules, segments, *figures):
    key = [*segments, "antecedent", "consequent"]
    records = rules.to_pylist() if hasattr(rules, "to_pylist") else rules
    return {str([row[name] for name in key]): [row[name] for name in figures] for row in records}


def assert_as_mined(result, evaluated):
    mined = result.to_pandas().map(lambda v: list(v) if isinstance(v, tuple) else v)
    segments = list(result.manifest.settings.segment_cols)
    figures = ["freq", "confidence", *(["value"] if "value" in mined else [])]
    expected = by_rule(mined.to_dict("records"), segments, *figures)
    found = by_rule(evaluated, segments, *figures)
    assert found.keys() == expected.keys()
    assert len(expected) > 1
    for rule, values in expected.items():
        assert found[rule] == pytest.approx(values), rule


def command(*words):
    done = CliRunner().invoke(main, [*map(str, words), "--engine=local"], catch_exceptions=False)
    assert done.exit_code == 0, done.output


def as_words(options):
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(flag(name) if value else "--no-" + flag(name)[2:])
        else:
            value = "age=3" if name == "bins" else value
            words.append(f"{flag(name)}={value}")
    return words


@pytest.mark.parametrize(
    "seed", [seed if seed < 8 else pytest.param(seed, marks=pytest.mark.slow) for seed in range(40)]
)
def test_the_mined_file_evaluates_to_the_mined_figures(tmp_path, seed):
    path = tmp_path / "a.csv"
    reading, mining = saved_in_some_way(random.Random(seed), path)
    where = {"where": reading["where"]} if "where" in reading else {}
    result = fpdist.mine(path, **reading, **mining)
    assert_as_mined(result, result.evaluate(path, **where))

    result.save(tmp_path / "saved")
    assert_as_mined(result, fpdist.load(tmp_path / "saved").evaluate(path, **where))

    command("mine", path, "-o", tmp_path / "mined", *as_words(reading | mining))
    command("evaluate", tmp_path / "mined", path, "-o", tmp_path / "out", *as_words(where))
    assert_as_mined(result, pq.read_table(tmp_path / "out" / "rules"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_on_the_estimator(spark, tmp_path, seed):
    rng = random.Random(seed)
    cells = [*GOODS, "CRÈME", "none"], ["1.200", "0,5", "37.000"]
    lines = [(str(n // 3), "xy"[n // 3 % 2], *map(rng.choice, cells)) for n in range(150)]
    frame = spark.createDataFrame(lines, ["no", "shop", "item", "price"])
    reading = {"decimal": ",", "missing": "none", "ignore_case": seed != 1}
    reading |= {"basket_col": "no", "item_col": ["item", "upper(item)", "item"][seed]}
    value, segments = ["price", "price * 2", "price"][seed], [[], ["shop"], ["upper(shop)"]][seed]
    columns = {"value_col": value, "segment_cols": segments}
    result = fpdist.mine(frame.toPandas(), **reading, **columns, min_count=2, min_confidence=0.1)

    baskets = fpdist.baskets_from_long(frame, **reading, **columns)
    params = {"valueCol": baskets.columns[-1], "segmentCols": segments}
    model = fpdist.FPGrowth(minCount=2, minConfidence=0.1, **params).fit(baskets)
    model.save(str(tmp_path / "model"))
    loaded = fpdist.FPGrowthModel.load(str(tmp_path / "model"))
    for each, new in [(model, baskets), (model, frame), (loaded, frame)]:
        assert_as_mined(result, [row.asDict() for row in each.evaluate(new).collect()])
    assert_as_mined(result, fpdist.load(tmp_path / "model").evaluate(frame.toPandas()))


def test_how_a_file_was_saved_is_not_inherited_by_another_kind(save, tmp_path):
    path = save("Sales\nno;item\n1;a\n1;b\n2;a\n2;b\n".encode("utf-16"))
    saving = {"encoding": "utf-16", "skip_rows": 1, "sep": ";"}
    result = fpdist.mine(path, basket_col="no", item_col="item", **saving, min_count=2)
    lines = pd.DataFrame({"no": [1, 1], "item": ["a", "b"]})
    lines.to_parquet(tmp_path / "a.parquet")
    plain = {"encoding": "utf-8", "skip_rows": 0, "sep": ","}
    others = [(tmp_path / "a.parquet", {}), (lines, {}), ([["a", "b"]], {})]
    for new, options in [*others, (save("no,item\n1,a\n1,b\n", "b.csv"), plain)]:
        assert result.evaluate(new, **options)["freq"].to_pylist() == [1, 1]


def test_the_condition_is_not_inherited(save):
    path = save("no,item\n1,a\n1,b\n2,a\n2,b\n")
    result = fpdist.mine(path, basket_col="no", item_col="item", where="no = 1", min_count=1)
    assert result.evaluate(path)["freq"].to_pylist() == [2, 2]


def test_lists_of_items_are_not_taken_for_one_hot_rows():
    sheet = pd.DataFrame({1: [1, 1], 2: [1, 1], 3: [0, 1]})
    result = fpdist.mine(sheet, layout="one-hot", min_count=2)
    assert result.evaluate([[1, 2], [3]])["freq"].to_pylist() == [1, 1]


def test_a_mistaken_column_is_named(save):
    result = fpdist.mine(save("no,item\n1,a\n1,b\n"), basket_col="no", item_col="item", min_count=1)
    with pytest.raises(UsageError, match="item_col is 'item', but there is no such column"):
        result.evaluate(save("no,product\n1,a\n1,b\n2,a\n", "b.csv"))


def test_a_segment_that_was_text_and_an_empty_cell(save):
    path = save("7,a,b\n7,a,b\n8,a,c\n")
    result = fpdist.mine(path, segment_cols="0", layout="baskets", min_count=1)
    assert [offer["item"] for offer in result.recommend(["a", math.nan], segment=7)] == ["b"]


def test_integer_items_compare_with_floating_point_ones():
    before, after = [[1, 2]] * 50 + [[3]] * 50, [[1.0, 2.0]] * 5 + [[3.0]] * 95
    assert [1, 2] in fpdist.compare(before, after, min_count=2).itemsets["items"].to_pylist()
