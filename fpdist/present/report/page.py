"""Put a result, the page's style and script, and the chart library into one HTML file."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from numbers import Integral
from pkgutil import resolve_name
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from fpdist.engine.files import Files, LocalFiles
from fpdist.errors import UsageError
from fpdist.model.model import Model
from fpdist.present import wording
from fpdist.present.report import DEFAULT_RULES
from fpdist.present.report.content import Content
from fpdist.present.report.destination import cannot_write, check_destination
from fpdist.present.report.glossary import glossary
from fpdist.present.report.outline import (
    Outline,
    outline_of_comparison,
    outline_of_evaluation,
    outline_of_model,
)
from fpdist.store.findings import Findings
from fpdist.version import __version__

# They share one scope, and each uses only those before it as it loads.
SCRIPTS = (
    "text items measures kinds rules filters absent table picked charts network download address "
    "main"
)


@dataclass(frozen=True)
class Page:
    """A report. As the value of a notebook's cell, it shows itself."""

    html: str = field(repr=False)

    def write(
        self, path: str | os.PathLike[str], files: Files | None = None, option: str = "report"
    ) -> None:
        """Write the page, by default to the local disk. Only an earlier page is replaced."""
        path, files = os.fspath(path), files or LocalFiles()
        check_destination(files, path, option=option)
        try:
            files.write_bytes(path, self.html.encode())
        except OSError as error:
            raise cannot_write(path, option, error) from None

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and script apart from the notebook's.
        return (
            '<iframe title="fpdist report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 800px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def page_of(
    model: Model, rules: int = DEFAULT_RULES, *, name: str | None = None, with_rules: bool = True
) -> Page:
    """The report on a model of either engine. `name` is for data that came from no path."""
    return _page(outline_of_model(model, _checked(rules), name, with_rules))


def page_of_findings(findings: Findings, rules: int = DEFAULT_RULES) -> Page:
    """The report that the findings' kind declares."""
    page: Page = resolve_name(findings.kind.page)(findings, _checked(rules))
    return page


def page_of_evaluation(findings: Findings, rules: int) -> Page:
    return _page(outline_of_evaluation(findings, rules))


def page_of_comparison(findings: Findings, rules: int) -> Page:
    return _page(outline_of_comparison(findings, rules))


def filled(template: str, scripts: Sequence[str] = (), **values: Any) -> Page:
    """The page that a Jinja template in assets/ makes of the values, each of which it escapes.

    The template also gets the `version`, the `style` and, with any `scripts` of assets/, those as
    one `script` and plotly.js as the `library`. It must start with <!doctype html> and have the
    footer "Made by fpdist", by which a later run knows that the page may be replaced.
    """
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"counted": wording.counted, "percent": wording.percent}
    templates.filters["singular"] = wording.singular
    values |= {"version": __version__, "style": _asset("page.css")}
    if scripts:
        values["library"] = get_plotlyjs()
        values["script"] = "\n".join(_asset(f"{name}.js") for name in scripts)
    return Page(templates.from_string(_asset(template)).render(values))


def _checked(rules: int) -> int:
    if not isinstance(rules, Integral) or rules < 1:
        raise UsageError(f"`rules` is {rules!r}, but must be a whole number of 1 or more.")
    return int(rules)


def _page(outline: Outline) -> Page:
    content = Content(outline)
    columns = {name for table in content.tables for name, _ in table["columns"]}
    asked_for = {name for table in outline.tables for name in table.shown}
    return filled(
        "page.html",
        SCRIPTS.split(),
        **vars(outline),
        segment_cols=outline.settings.segment_cols,
        held=sum(table.held for table in outline.tables),
        found=sum(table.found for table in outline.tables),
        glossary=glossary(outline.kind, columns, asked_for),
        content=content,
    )


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")
