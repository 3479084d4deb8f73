import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st

from fpdist.model.manifest import Manifest
from fpdist.report.choose import RANKINGS, best_rules
from fpdist.report.folder import ResultFolder
from fpdist.report.segments import Segments

# From the largest, as `Segments` numbers them.
SHOPS = [("b", 1), (None, 1), ("b", None), ("a", 2)]


def write(folder, name, table, **options):
    (folder / name).parent.mkdir(exist_ok=True)
    pq.write_table(table, folder / name, **options)


def result(folder):
    manifest = Manifest(10, None, 0, 0, {"segment_cols": ["shop", "till"]})
    (folder / "run.json").write_text(manifest.to_json())
    rows = [{"shop": s, "till": t, "baskets": 4 - i} for i, (s, t) in enumerate(SHOPS)]
    write(folder, "segments/part-0.parquet", pa.Table.from_pylist(rows[::-1]))
    return ResultFolder(str(folder))


def by_sorting_everything(rules, limit):
    turns = []
    for measure, (score, tie_breaker) in enumerate(RANKINGS):
        for segment, shop in enumerate(SHOPS):
            rows = [i for i, rule in enumerate(rules) if (rule["shop"], rule["till"]) == shop]
            rows.sort(key=lambda i: (-rules[i][score], -rules[i][tie_breaker]))
            turns += [(rank, measure, segment, row) for rank, row in enumerate(rows)]
    turns.sort()
    return sorted(list(dict.fromkeys(turn[-1] for turn in turns))[:limit])


def test_one_pass_chooses_what_sorting_everything_would(tmp_path):
    segments = Segments(result(tmp_path))
    share = st.sampled_from([0.25, 0.5, 1.0])
    rule = st.tuples(st.sampled_from(SHOPS), share, share, st.sampled_from([0.5, 1.0, 2.0, 4.0]))
    numbers = [(name, pa.float64()) for name in ("support", "confidence", "lift")]
    schema = pa.schema([("shop", pa.string()), ("till", pa.int64()), *numbers])

    @given(st.lists(rule, min_size=1, max_size=60), st.integers(1, 20), st.integers(1, 9))
    def check(drawn, limit, batch_rows):
        rules = [dict(zip(schema.names, (*shop, *rest), strict=True)) for shop, *rest in drawn]
        batches = pa.Table.from_pylist(rules, schema).to_batches(batch_rows)
        for each in rules:
            each["leverage"] = each["support"] * (1 - 1 / each["lift"])
        assert best_rules(batches, segments, limit).tolist() == by_sorting_everything(rules, limit)

    check()


def test_rows_are_taken_across_files_and_row_groups(tmp_path):
    folder = result(tmp_path)
    for part, (start, stop) in enumerate([(0, 10), (10, 10), (10, 200_000)]):
        table = pa.table({"row": np.arange(start, stop)})
        size = 3 if part == 0 else 150_000
        write(tmp_path, f"rules/part-{part}.snappy.parquet", table, row_group_size=size)
    (tmp_path / "rules" / "_SUCCESS").touch()
    (tmp_path / "rules" / ".part-0.snappy.parquet.crc").touch()
    rows = [0, 2, 9, 10, 65_545, 65_546, 199_999]
    assert folder.take("rules", np.array(rows))["row"].to_pylist() == rows
