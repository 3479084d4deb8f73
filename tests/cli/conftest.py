import os

import pytest
from click.testing import CliRunner

from fpdist.cli import main


@pytest.fixture
def fpdist(spark):
    """Run the command in this process, on the tests' Spark session."""
    if "SPARK_REMOTE" in os.environ:
        pytest.skip("the command needs a classic session")

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        assert "Traceback" not in result.output
        assert "\x1b" not in result.output
        return result.output

    return run
