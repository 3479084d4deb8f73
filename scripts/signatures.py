"""Write fpdist/signatures.pyi from the declarations: python scripts/signatures.py."""

import inspect
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fpdist import api

STUB = Path(__file__).parents[1] / "fpdist" / "signatures.pyi"
HEAD = """\
# For editors, which cannot see keywords that are gathered at run time.
# scripts/signatures.py writes this file.

from typing import Any

from fpdist.result import Comparison, Result
"""


def stub_of(function: Callable[..., Any]) -> str:
    signature = inspect.signature(function)
    parameters = [f"    {parameter},\n" for parameter in signature.parameters.values()]
    keywords = [p.kind is p.KEYWORD_ONLY for p in signature.parameters.values()]
    parameters.insert(keywords.index(True), "    *,\n")
    doc = textwrap.indent(f'"""{function.__doc__}\n"""\n', "    ")
    listed = "".join(parameters).replace("typing.", "").replace("'", '"')
    return f"def {function.__name__}(\n{listed}) -> {signature.return_annotation.__name__}:\n{doc}"


def stub() -> str:
    return "\n".join([HEAD, stub_of(api.mine), stub_of(api.compare)])


if __name__ == "__main__":
    STUB.write_text(stub(), "utf-8")
