"""What the command settles before it starts Spark."""

import re
import sys

import pytest
from click.testing import CliRunner

from fpdist.cli import main
from fpdist.cli.commands.mine import mine
from fpdist.cli.options.request import Request, build_settings
from fpdist.cli.options.shared import flag
from fpdist.settings import PARAMETERS
from fpdist.store.kinds import MINING
from tests.running import run


def refusal(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 2
    return result.output


def parse(*arguments):
    values = mine.make_context("mine", list(map(str, arguments))).params
    return Request.of(MINING, values, {"path": values["input"]}), build_settings(values), values


def test_help_has_every_parameter_and_imports_no_engine():
    output = run(sys.executable, "-X", "importtime", "-m", "fpdist", "mine", "--help")
    assert all(flag(name) in output for name in PARAMETERS)
    assert "`" not in output
    assert not [name for name in ("pyspark", "numba", "pyarrow") if name in output]


def test_help_opens_with_the_dozen_options_that_most_runs_need():
    output = CliRunner().invoke(main, ["mine", "--help"]).output
    listed = re.findall(r"^  (?:-o, )?(--[\w-]+)", output, re.MULTILINE)
    assert len(listed) == len(set(listed))
    assert {"--output", "--basket-col", "--min-support", "--report"} < set(listed[:12])
    assert f"  {listed[11]}" in output.partition("What to mine:")[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", ["--min-support", "--min-count", "--top-k"]),
        ("--min-support 5", ["at most 1", "--min-count"]),
        ("--min-support nan", ["at most 1", "--min-count"]),
        ("--top-k 5 --target maximal", ["--top-k", "closed"]),
        ("--top-k 5 --measures lift,joy", ["--measures", "'joy'", "leverage"]),
        ("--top-k 5 --item-col item", ["--basket-col"]),
        ("--top-k 5 --report in.csv", ["--report", ".html"]),
        ("--top-k 5 --engine fast", ["auto", "local", "spark"]),
        ("--top-k 5 --output=", ["empty"]),
    ],
)
def test_wrong_options_are_named(arguments, words):
    message = refusal("mine", "in.csv", "--output", "out", *arguments.split())
    assert all(word in message for word in words), message


@pytest.mark.parametrize("slip", [["--option", "password:hunter2"], ["password=hunter2"]])
def test_a_mistyped_password_is_not_shown(slip):
    assert "hunter2" not in refusal("mine", "in.csv", "-o", "out", "--top-k", "5", *slip)


def test_options_override_the_config_file(tmp_path):
    (tmp_path / "run.toml").write_text(
        """
        input = "in.csv"
        output = "out"
        min_support = 0.1
        min-confidence = 0.2
        segment-col = "store"
        exclude-items = ["bag", 7]
        measures = "zhang, cosine"
        overwrite = true
        no-rules = true
        option = { header = true }
        spark-conf.spark.driver.memory = "2g"
        """
    )
    request, settings, values = parse(
        "--min-support", 0.5, "--no-overwrite", "--config", tmp_path / "run.toml"
    )
    assert (settings.min_support, settings.min_confidence) == (0.5, 0.2)
    assert (settings.segment_cols, settings.exclude_items) == (("store",), ("bag", "7"))
    assert settings.measures == ("zhang", "cosine")
    assert (request.source.path, request.source.options) == ("in.csv", {"header": "true"})
    assert request.spark_conf == {"spark.driver.memory": "2g"}
    assert not request.overwrite
    assert not values["rules"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("min-suport = 0.1", "Did you mean min-support?"),
        ("min-count = 2.5", "not a valid integer"),
        ("min-count = [2]", "single value"),
        ("overwrite = 'no'", "true or false"),
        ("min-count 2", "as TOML"),
    ],
)
def test_a_wrong_config_file_is_refused(tmp_path, text, words):
    (tmp_path / "run.toml").write_text(text)
    assert words in refusal("mine", "in.csv", "-o", "out", "--config", tmp_path / "run.toml")
