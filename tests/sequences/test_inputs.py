"""Lists, tables of events, tables of sequences and SPMF's files."""

import pickle
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fpdist
from fpdist import DataError, LimitError, UsageError, mine_sequences
from tests.sequences.cases import patterns_of

EVENTS = {"customer_col": "who", "time_col": "when", "item_col": "what"}


def mined(data, **options):
    return patterns_of(mine_sequences(data, **{"min_count": 1} | options).patterns.to_pylist())


def events(*rows, columns=("who", "when", "what")):
    return pa.table(dict(zip(columns, zip(*rows, strict=True), strict=True)))


def written(tmp_path, text, name="events.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize(
    "sequences",
    [
        [["a", ["c", "b"]], None, []],
        [(("a",), {"b", "c"}, None, ())],
        iter([iter([np.array(["a"]), ["b", "c", "b", None]])]),
        pd.Series([[["a"], ["b", "c"]]]),
        pd.DataFrame({"id": [1], "visits": [[["a"], ["b", "c"]]]}),
        pl.DataFrame({"sequence": [[["a"], ["b", "c"]]]}),
    ],
)
def test_a_step_is_an_item_or_any_collection_of_items(sequences):
    a, b, c, bc = ("a",), ("b",), ("c",), ("b", "c")
    assert mined(sequences) == dict.fromkeys([(a,), (b,), (c,), (bc,), (a, b), (a, c), (a, bc)], 1)


def test_an_empty_sequence_counts_and_a_missing_one_does_not():
    result = mine_sequences([[1], [], None, [2]], min_support=1 / 3)
    assert result.patterns["support"].to_pylist() == [1 / 3] * 2
    assert result.manifest["left_out"] == {"null_sequences": 1}
    assert mine_sequences([]).patterns.num_rows == mine_sequences([[]]).rules.num_rows == 0


def test_empty_steps_and_excluded_items_keep_their_positions():
    sequences = [["a", [], "b"], ["a", "x", "b"], ["a", "b"]]
    assert mined(sequences, max_gap=1, exclude_items="x")[("a",), ("b",)] == 1


@pytest.mark.parametrize("frame", [pa.table, pa.Table.to_pandas, pl.from_arrow])
def test_events_in_any_order_make_steps_by_their_times(frame):
    table = events(
        (1, 9, "c"), (2, 1, "c"), (1, 3, "a"), (None, 1, "a"), (1, 3, "b"), (2, None, "a")
    )
    result = mine_sequences(frame(table), **EVENTS, min_count=1, min_length=3)
    assert patterns_of(result.patterns.to_pylist()) == {(("a", "b"), ("c",)): 1}
    assert result.rules["median_gap"].to_pylist() == [6]
    assert "Left out 2 rows without a customer or a time." in result.summary()


@pytest.mark.portable
def test_a_baskets_lines_take_its_earliest_time():
    rows = [(1, 5, "a", 7), (1, 9, "b", 7), (1, 8, "c", None), (1, 6, "d", None), (2, 1, "a", 7)]
    table = events(*rows, columns=("who", "when", "what", "till"))
    assert mined(table, **EVENTS, basket_col="till", min_length=4) == {
        (("a", "b"), ("d",), ("c",)): 1
    }


def test_an_event_may_hold_a_basket():
    table = events((1, 1, ["a", "b"]), (2, 1, []), (1, 2, ["c"]))
    (row,) = mine_sequences(table, **EVENTS, min_count=1, min_length=3).patterns.to_pylist()
    assert row == {"sequence": [["a", "b"], ["c"]], "freq": 1, "support": 0.5}


@pytest.mark.parametrize(
    "times",
    [
        [date(2026, 1, 1), date(2026, 1, 8), date(2026, 1, 16)],
        [datetime(2026, 1, 1), datetime(2026, 1, 8), datetime(2026, 1, 15, 0, 0, 1)],
        ["2026-01-01", "2026-01-08 00:00", "2026-01-15T00:00:00.001"],
        [timedelta(0), timedelta(7), timedelta(15)],
    ],
)
@pytest.mark.parametrize("week", ["7d", "168h", timedelta(7)])
def test_gaps_are_inclusive_for_real_times_of_any_type(times, week):
    table = events(*zip([1, 1, 1], times, "abc", strict=True))
    (rule,) = mine_sequences(table, **EVENTS, min_count=1, max_gap=week).rules.to_pylist()
    assert (rule["consequent"], rule["median_gap"]) == (["b"], timedelta(7))


def test_decimal_times_that_meet_a_bound_exactly_are_within_it():
    table = events((1, 0.1, "a"), (1, 0.4, "b"), (2, 0.4, "a"), (2, 0.7, "b"))
    assert mined(table, **EVENTS, min_gap=0.3, max_gap=0.3, window=0.3)[("a",), ("b",)] == 2


def test_a_file_takes_conditions_formulas_and_the_spelling_of_its_dates(tmp_path):
    text = "who;when;what\n1;02/01/2026; Tea\n1.0;01/02/2026;MILK\n1;03/02/2026;x\n"
    options = {**EVENTS, "item_col": "lower(what)", "where": "what != 'x'", "min_length": 2}
    with pytest.raises(DataError, match=r"'02/01/2026'.*date_format"):
        mined(written(tmp_path, text), **options)
    found = mined(written(tmp_path, text), **options, date_format="%d/%m/%Y")
    assert found == {(("tea",), ("milk",)): 1}


@pytest.mark.parametrize("times", [["1", "2026-01-01"], ["2026-01-01", "1"]])
def test_numbers_among_dates_are_refused_wherever_they_stand(tmp_path, times):
    lines = [f"1,{time},a\n" for time in [times[0]] * 600 + [times[1]]]
    with pytest.raises(DataError, match=f"holds '{times[1]}'"):
        mined(written(tmp_path, "who,when,what\n" + "".join(lines)), **EVENTS)


def test_times_that_begin_late_are_still_known_for_numbers(tmp_path):
    file = written(tmp_path, "who,when,what\n" + "1,,a\n" * 600 + "1,9,a\n1,10,b\n")
    assert mined(file, **EVENTS, max_gap=1, min_length=2) == {(("a",), ("b",)): 1}


@pytest.mark.portable
def test_spmf_files_with_names(tmp_path):
    text = "@ITEM=1=tea\n@ITEM=2=milk\n1 -1 2 3 -1 -2\n\n1 -1 -1 2 -2\r\n-2\n"
    result = mine_sequences(written(tmp_path, text, "clicks.txt"), min_count=2)
    assert patterns_of(result.patterns.to_pylist()) == {((1,),): 2, ((2,),): 2, ((1,), (2,)): 2}
    assert result.manifest["sequences"] == 3
    assert "After tea, 100% go on to milk, typically 1.5 steps later" in result.summary()


@pytest.mark.parametrize("line", ["1 2 3", "1 -1 x -1 -2", "1 -2 2 -2", "<0> 1 -1 -2"])
def test_a_line_that_is_not_spmfs_is_shown(tmp_path, line):
    with pytest.raises(DataError, match=f"The line '{line}' is no sequence"):
        mined(written(tmp_path, f"1 -1 -2\n{line}\n", "clicks.spmf"))


def test_a_parquet_file_of_sequences_with_their_times(tmp_path):
    table = pa.table({"path": [["a", "b", "c"]], "at": [[1, 2, 9]]})
    pq.write_table(table, tmp_path / "paths.parquet")
    found = mined(tmp_path / "paths.parquet", time_col="at", max_gap=3, min_length=2)
    assert found == {(("a",), ("b",)): 1}


def test_one_level_and_names():
    items = pa.table({"item": [1, 2, 3], "name": ["tea", "chai", "jam"], "kind": [*"ddf"]})
    sequences, options = [[1, 3], [2, 3]], {"item_info": items, "min_length": 2}
    assert mined(sequences, **options, levels="kind") == {(("d",), ("f",)): 2}
    named = mine_sequences(sequences, **options, name_cols="name", exclude_items="name=chai")
    assert named.to_pandas("patterns")["sequence_names"].tolist() == [(("tea",), ("jam",))]


NUMBERED, DATED = events((1, 1, "a")), events((1, date(2026, 1, 1), "a"))
BAD = [
    (NUMBERED, {**EVENTS, "max_gap": "7d"}, UsageError, "times are numbers or positions"),
    ([[1]], {"window": timedelta(1)}, UsageError, "times are numbers or positions"),
    (DATED, {**EVENTS, "max_gap": 7}, UsageError, "bare number 7.*such as 7m, 7h or 7d"),
    ([[1]], {"max_gap": "soon"}, UsageError, "must be a duration"),
    ([[1]], {"min_gap": 3, "max_gap": 2}, UsageError, "min_gap is above max_gap"),
    ([[1]], {"target": "closed", "window": 3}, UsageError, "cannot be closed with window"),
    ([[1]], {"max_gapp": 1}, UsageError, "Did you mean max_gap"),
    (NUMBERED, {"customer_col": "who", "item_col": "what"}, UsageError, "Give time_col"),
    (NUMBERED, {**EVENTS, "time_col": "wen"}, UsageError, "Did you mean 'when'"),
    (NUMBERED, {}, UsageError, "not clear where the sequences are"),
    (events((1, True, "a")), EVENTS, UsageError, "must be dates"),
    (events((1, 2**60, "a")), EVENTS, DataError, f"holds {2**60}"),
    (["abc"], {}, DataError, "must be a list of steps"),
    ([{1, 2}], {}, DataError, "must be a list of steps in order"),
    ([[1, "a"]], {}, DataError, "mixed types"),
    (pa.table({"s": [[1, 2]], "t": [[1]]}), {"time_col": "t"}, DataError, "2 steps and 1 times"),
    ([list(range(60))], {}, LimitError, "more than 100,000,000 patterns"),
]


@pytest.mark.parametrize(("data", "options", "error", "message"), BAD)
def test_bad_input_is_refused_with_its_cause(data, options, error, message):
    with pytest.raises(error, match=message):
        mine_sequences(data, **options)


@pytest.mark.portable
def test_a_result_is_saved_loaded_and_pickled(tmp_path):
    table = events((1, date(2026, 1, 1), "<a>"), (1, date(2026, 1, 28), "b"))
    result = mine_sequences(table, **EVENTS, max_gap=timedelta(30))
    assert repr(result) == "<1 sequence: 3 frequent patterns at count 1>"
    result.save(tmp_path / "out")
    for other in (fpdist.load(tmp_path / "out"), pickle.loads(pickle.dumps(result))):
        assert (other.patterns, other.rules) == (result.patterns, result.rules)
        assert other.summary() == result.summary()
        assert "&lt;a&gt;</td>" in other._repr_html_()
        assert "27 days" in other._repr_html_()
    assert result.to_pandas()["median_gap"].tolist() == [timedelta(27)]

    result.save(tmp_path / "out", overwrite=True, rules=False)
    with pytest.raises(UsageError, match="saved without rules"):
        _ = fpdist.load(tmp_path / "out").rules
