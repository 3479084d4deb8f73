"""A real HDFS with permissions, an S3 server and PostgreSQL: see scripts/servers."""

import itertools
import json
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from fpdist import FPGrowth, FPGrowthModel, mine
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.errors import UsageError
from fpdist.inputs.pipeline import read_baskets
from fpdist.inputs.recipe import Recipe
from fpdist.store.publish import publishing
from tests.running import RETAIL, counts, manifest, rows

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("servers")]

OLD, NEW = [["a", "b"], ["a", "b"], ["a"]], [["c", "d"]]
OLD_ANSWER = ({("a",): 3, ("b",): 2, ("a", "b"): 2}, {"b"})
NEW_ANSWER = ({("c",): 1, ("d",): 1, ("c", "d"): 1}, {"c", "d"})


@pytest.fixture(params=["hdfs", "s3a"])
def home(request, servers):
    return servers.new_folder(request.param)


def answer(path):
    """The itemsets of a saved result, and the antecedents of its rules."""
    model = FPGrowthModel.load(path)
    itemsets = model.freqItemsets.collect()
    found = {tuple(sorted(row["items"])): row.freq for row in itemsets}
    assert len(found) == len(itemsets)
    return found, {row.antecedent[0] for row in model.associationRules.collect()}


def test_mine_overwrite_export_report_load_and_recommend(
    servers, home, on_spark, datasets, tmp_path
):
    retail, out = servers.copy(datasets / "retail.dat", f"{home}/retail.dat"), f"{home}/out"
    on_spark("mine", retail, "-o", out, "--min-support=0.1", f"--report={out}/page.html")
    wanted = ("mine", retail, "-o", out, "--min-support=0.001", "--min-confidence=0.5")
    assert "already exists" in on_spark(*wanted, code=2)
    on_spark(*wanted, "--overwrite", "--export=csv", "--export=jsonl", f"--report={home}/page.html")
    assert servers.list(home) == ["out", "page.html", "retail.dat"]

    here = servers.copy(out, tmp_path / "out")
    assert counts(here) == RETAIL
    assert len((here / "rules.csv").read_text().splitlines()) == 1 + 5731
    exported = map(json.loads, (here / "itemsets.jsonl").read_text().splitlines())
    assert sum(row["freq"] for row in exported) == RETAIL[2]
    assert "5,731" in servers.copy(f"{home}/page.html", tmp_path / "page.html").read_text()

    model = FPGrowthModel.load(out)
    assert (model.freqItemsets.count(), model.associationRules.count()) == (7589, 5731)
    (tmp_path / "new.dat").write_text("48\n")
    new = servers.copy(tmp_path / "new.dat", f"{home}/new.dat")
    on_spark("recommend", out, new, "-o", f"{home}/offers", "--top=1", "--export=csv")
    (row,) = rows(servers.copy(f"{home}/offers", tmp_path / "offers") / "recommendations")
    assert [best["item"] for best in row["recommendations"]] == ["39"]


def test_the_files_of_a_folder_are_listed_and_read(servers, home, tmp_path):
    files = {"day=1/a b.parquet": "tea", "day=2/a.parquet": "jam", "old/a.parquet": "gone"}
    for name, item in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        column = "item" if item == "tea" else "Item"
        pq.write_table(pa.table({"no": [1], column: [item]}), tmp_path / "in" / name)
    (tmp_path / "in" / "day=1" / "_a.csv").write_text("no,item\n")
    for name, text in {"a.csv": "no,item\n1,tea\n", "b.csv": 'item;no\n"a\nb";1\n'}.items():
        (tmp_path / "in" / "old" / name).write_text(text)
    write_deltalake(tmp_path / "in" / "lake", pa.table({"no": [1], "item": ["x"]}))
    folder = servers.copy(tmp_path / "in", f"{home}/in")

    def read(path, **options):
        recipe = Recipe.of(path, basket_col="no", item_col="item", **options)
        baskets = read_baskets(recipe, spark=servers.spark)
        found = [row for batch in baskets.batches.collect() for row in batch.to_pylist()]
        return baskets, sorted((row.get("segment_0"), sorted(row["items"])) for row in found)

    baskets, found = read(folder, segment_cols="day")
    assert found == [(1, ["tea"]), (2, ["jam"])]
    assert baskets.description["passed_over_count"] == 2
    assert read(folder, where="day > 1")[1] == [(None, ["jam"])]
    assert read(f"{folder}/{{old,none}}/[^c].csv")[1] == [(None, ["a\nb", "tea"])]
    with pytest.raises(UsageError, match="Delta table"):
        read(f"{folder}/lake/*.parquet")


def test_exports_are_text_where_hadoop_compresses_output(servers, on_spark, tmp_path):
    (tmp_path / "in.dat").write_text("1\n")
    out, compress = servers.new_folder("hdfs"), "mapreduce.output.fileoutputformat.compress"
    servers.spark.conf.set(compress, "true")
    try:
        on_spark("mine", f"file:{tmp_path}/in.dat", "-o", out, "--min-count=1", "--export=csv")
    finally:
        servers.spark.conf.unset(compress)
    text = servers.copy(f"{out}/itemsets.csv", tmp_path / "out.csv").read_text("utf-8-sig")
    assert [line.split(",")[:2] for line in text.splitlines()] == [["items", "freq"], ["{1}", "1"]]


def test_a_model_is_saved_and_replaced(servers, home):
    for baskets, expected in [(OLD, OLD_ANSWER), (NEW, NEW_ANSWER)]:
        frame = servers.spark.createDataFrame([(b,) for b in baskets], "items array<string>")
        FPGrowth(minSupport=0.1).fit(frame).write().overwrite().save(f"{home}/a model [1]")
        assert answer(f"{home}/a model [1]") == expected


class Killed(BaseException):
    pass


class Mortal(HadoopFiles):
    """It makes so many changes and then none, not even to tidy up."""

    def __init__(self, spark, changes):
        super().__init__(spark)
        self.changes_left = changes

    def __getattribute__(self, name):
        if name in ("write_bytes", "rename", "delete"):
            self.changes_left -= 1
            if self.changes_left < 0:
                raise Killed
        return super().__getattribute__(name)


def test_an_overwrite_killed_at_any_step_leaves_a_whole_result(servers, home, tmp_path):
    out, seen = f"{home}/out", []
    for name, baskets in [("old", OLD), ("new", NEW)]:
        mine(baskets, min_count=1).save(tmp_path / name)

    def publish(name, files):
        with publishing(files, out, overwrite=True) as staged:
            servers.copy(tmp_path / name, staged)

    for step in itertools.count(1):
        publish("old", HadoopFiles(servers.spark))
        assert servers.list(home) == ["out"]
        files = Mortal(servers.spark, step)
        with suppress(Killed):
            publish("new", files)
        seen.append([OLD_ANSWER, NEW_ANSWER].index(answer(out)))
        if files.changes_left >= 0:
            break
    assert (seen[0], seen[-1]) == (0, 1)
    assert len(seen) > 5


def test_a_folder_that_the_user_may_not_write_fails_before_mining(servers, on_spark, tmp_path):
    (tmp_path / "in.dat").write_text("1 2\n")
    output = on_spark(
        "mine", f"file:{tmp_path}/in.dat", "-o", "hdfs:///out", "--min-count=1", code=1
    )
    assert "Permission denied: user=analyst, access=WRITE" in output
    assert "INFO count" not in output
    assert "\tat " not in output


def test_order_lines_and_arrays_from_postgresql(servers, on_spark, tmp_path):
    url = f"jdbc:postgresql://127.0.0.1:{servers.port + 29}/postgres"
    lines = [(order, item) for order, basket in enumerate(OLD) for item in basket]
    frame = servers.spark.createDataFrame(lines, "id int, item string")
    frame.write.jdbc(url, "lines", "overwrite", {"user": "analyst"})
    arrays = "(select array_agg(item) as items from lines group by id) as baskets"
    for name, table, layout in [
        ("lines", "lines", ["--basket-col=id", "--item-col=item"]),
        ("arrays", arrays, []),
    ]:
        out = f"file:{tmp_path / name}"
        options = [f"--option={o}" for o in (f"dbtable={table}", "user=analyst", "password=s3cr3t")]
        output = on_spark("mine", url, *options, *layout, "-o", out, "--min-count=1")
        assert answer(out) == OLD_ANSWER
        assert "s3cr3t" not in output + str(manifest(tmp_path / name))
