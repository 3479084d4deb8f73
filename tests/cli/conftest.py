import os
from functools import partial

import pytest
from click.testing import CliRunner

from fpdist.cli import main


def _run(*arguments, code=0, last=()):
    result = CliRunner().invoke(main, list(map(str, [*arguments, *last])), catch_exceptions=False)
    assert result.exit_code == code, result.output
    assert "Traceback" not in result.output
    assert "\x1b" not in result.output
    return result.output


@pytest.fixture
def fpdist(monkeypatch):
    """Run the command in this process. It chooses its engine as on a machine with no cluster."""
    for name in ("HADOOP_CONF_DIR", "YARN_CONF_DIR"):
        monkeypatch.delenv(name, raising=False)
    return _run


@pytest.fixture
def on_spark(spark):
    """The same, on the tests' Spark session."""
    if "SPARK_REMOTE" in os.environ:
        pytest.skip("the command needs a classic session")
    return partial(_run, last=["--engine=spark"])


@pytest.fixture(params=["fpdist", pytest.param("on_spark", marks=pytest.mark.slow)])
def on_either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def han(tmp_path):
    """The example of Han, Pei and Yin."""
    baskets = "f,a,c,d,g,i,m,p\na,b,c,f,l,m,o\nb,f,h,j,o\nb,c,k,s,p\na,f,c,e,l,p,m,n\n"
    (tmp_path / "han.csv").write_text(baskets)
    return tmp_path / "han.csv"
