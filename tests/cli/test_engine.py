"""Which engine a command runs on, and what it settles before Spark starts."""

import sys

import pytest

from fpdist.cli.commands.mine import mine
from fpdist.cli.options.request import Request
from fpdist.cli.running import engine
from fpdist.store.kinds import MINING
from tests.running import counts, manifest, run


def why_spark(source, *options):
    values = mine.make_context("mine", [str(source), "-o", "out", *options]).params
    return engine.why_spark(Request.of(MINING, values, {"path": values["input"]}))


@pytest.fixture
def no_java(tmp_path):
    def command(*arguments, code=0):
        python = sys.executable, "-X", "importtime", "-m", "fpdist"
        return run(*python, *arguments, JAVA_HOME=tmp_path, PATH=tmp_path, code=code)

    return command


@pytest.mark.usefixtures("fpdist")
@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--export-table=shop.x", "catalog"),
        ("--format=table", "catalog"),
        ("--output=hdfs:///out", "URL"),
        ("--report=s3a://shop/page.html", "URL"),
        ("--item-names=hdfs:///names.csv", "another file system"),
        ("--where=soundex(item) = 'M420'", "expression"),
    ],
)
def test_what_needs_spark(tmp_path, option, words):
    (source := tmp_path / "in.csv").write_text("order,item\n1,milk\n")
    long = "--basket-col=order", "--item-col=item"
    assert why_spark(source, *long, "--where=order > 0") is None
    assert words in why_spark(source, *long, option)
    with pytest.raises(ValueError, match=f"is local, but .*{words}.* needs Spark"):
        why_spark(source, *long, option, "--engine=local")


@pytest.mark.usefixtures("fpdist")
def test_what_makes_spark_the_better_engine(han, monkeypatch):
    def reason(*options):
        assert why_spark(han, *options, "--engine=local") is None
        return why_spark(han, *options)

    assert reason() is None
    assert "--spark-conf" in reason("--spark-conf=spark.master=yarn")
    monkeypatch.setattr(engine, "_SURELY_FITS", 0)
    assert reason() is None
    monkeypatch.setattr(engine, "free_memory", lambda: 100)
    assert "memory" in reason()
    monkeypatch.setenv("HADOOP_CONF_DIR", "/etc/hadoop")
    assert "HADOOP_CONF_DIR" in reason()


def test_spark_submit_always_means_spark(fpdist, han, monkeypatch):
    monkeypatch.setenv("PYSPARK_GATEWAY_PORT", "1")
    assert "spark-submit" in why_spark(han)
    assert "needs Spark" in fpdist("mine", han, "-o", "x", "--top-k=1", "--engine=local", code=2)


@pytest.mark.portable
def test_in_process_needs_no_java_and_imports_no_spark(no_java, han, tmp_path):
    out, page = tmp_path / "out", tmp_path / "page.html"
    said = no_java("mine", han, "-o", out, "--min-count=3", "--export=csv", "--report", page)
    assert "INFO engine: local" in said
    assert "Wrote" in said
    assert not [name for name in ("pyspark", "py4j", "pandas.") if name in said]
    assert counts(out) == (5, 18, 56, 23)
    assert manifest(out)["input"]["engine"] == "local"


def test_missing_java_is_named(no_java, han, tmp_path):
    said = no_java("mine", han, "--top-k=5", "-o", tmp_path / "out", "--engine=spark", code=1)
    assert "Spark needs Java" in said
    assert "Traceback" not in said


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("mine han.csv --basket-col=x --item-col=f --top-k=1", 2, "no such column"),
        ("mine orders.csv --top-k=1", 2, "--basket-col"),
        ("mine nothing.csv --top-k=1", 3, "does not exist"),
        ("mine han.csv --top-k=1 --output=han.csv", 2, "never replaced"),
        ("mine han.csv --top-k=1 --report=theirs.html", 2, "not a page that fpdist wrote"),
        ("recommend nothing han.csv", 3, "not an fpdist result"),
    ],
)
def test_mistakes_are_the_same_on_both_and_start_no_jvm(
    fpdist, han, monkeypatch, arguments, code, words
):
    monkeypatch.chdir(han.parent)
    monkeypatch.setattr("fpdist.cli.running.session.Session", None)
    lines = "".join(f"{order},{item}\n" for order in range(20) for item in ("tea", "milk"))
    (han.parent / "orders.csv").write_text(f"order,item\n{lines}")
    (han.parent / "theirs.html").write_text("<!doctype html><p>Mine")
    command, *rest = arguments.split()
    local, spark = (
        fpdist(command, "-o", "out", *rest, f"--engine={name}", code=code).partition("Error: ")[2]
        for name in ("local", "spark")
    )
    assert words in local
    assert local == spark
