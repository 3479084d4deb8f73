import inspect
import pydoc

import jedi
import pytest

import fpdist
from fpdist.settings import PARAMETERS
from scripts import signatures
from tests.running import ROOT

EXPECTED = {*PARAMETERS, "basket_col", "item_col", "where", "bins", "item_info"}


@pytest.mark.parametrize("function", [fpdist.mine, fpdist.compare])
def test_help_shows_every_parameter(function):
    shown = pydoc.render_doc(function, renderer=pydoc.plaintext)
    assert [name for name in EXPECTED if f"    {name}: " not in shown] == []
    assert "min_confidence: float = 0.8" in shown


def test_the_defaults_that_are_shown_can_be_given():
    keywords = list(inspect.signature(fpdist.mine).parameters.values())[1:]
    assert len(fpdist.mine([[1, 2]], **{p.name: p.default for p in keywords}).rules) == 2


def test_the_stub_follows_the_declarations():
    assert signatures.STUB.read_text("utf-8") == signatures.stub(), "run scripts/signatures.py"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mine", "compare"])
def test_an_editor_shows_every_parameter(name):
    script = jedi.Script(f"import fpdist\nfpdist.{name}(", project=jedi.Project(ROOT))
    assert {p.name for p in script.get_signatures()[0].params} >= EXPECTED
