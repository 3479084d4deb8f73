"""Put a result, the page's style and script, and the chart library into one HTML file."""

import html
import os
from dataclasses import dataclass, field
from importlib import resources
from numbers import Integral

import jinja2
from plotly.offline import get_plotlyjs

from fpdist.engine.files import Files, LocalFiles
from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.model.analysis import Analysis, read_analysis
from fpdist.model.model import Model
from fpdist.model.reader import current, read_manifest, read_model
from fpdist.report import DEFAULT_RULES, wording
from fpdist.report.content import Content
from fpdist.report.destination import cannot_write, check_destination
from fpdist.report.glossary import glossary
from fpdist.report.outline import Outline, outline_of_analysis, outline_of_model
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


def render(result_folder: str, rules: int = DEFAULT_RULES) -> str:
    """The report on a local result folder, holding at most this many of its best rules."""
    if "://" in result_folder:
        raise UsageError(
            f"{result_folder} is not a local folder. The command fpdist report reads it."
        )
    return page_of_folder(Folder(result_folder), rules).html


def page_of_folder(folder: Folder, rules: int = DEFAULT_RULES) -> Page:
    """The report on what a folder holds, on the folder's engine."""
    if analysis := read_analysis(folder):
        return page_of_analysis(analysis, rules)
    model = read_model(folder)
    # MLlib saves no rules, and no manifest to say that none were wanted.
    with_rules = model.manifest.rules is not None or not read_manifest(current(folder))
    return page_of(model, rules, name=folder.files.resolve(folder.path), with_rules=with_rules)


def page_of(
    model: Model, rules: int = DEFAULT_RULES, *, name: str | None = None, with_rules: bool = True
) -> Page:
    """The report on a model of either engine. `name` is for data that came from no path."""
    return _page(outline_of_model(model, _checked(rules), name, with_rules))


def page_of_analysis(analysis: Analysis, rules: int = DEFAULT_RULES) -> Page:
    """The report on an evaluation or a comparison of either engine."""
    return _page(outline_of_analysis(analysis, _checked(rules)))


def _checked(rules: int) -> int:
    if not isinstance(rules, Integral) or rules < 1:
        raise UsageError(f"`rules` is {rules!r}, but must be a whole number of 1 or more.")
    return int(rules)


def _page(outline: Outline) -> Page:
    content = Content(outline)
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"counted": wording.counted, "percent": wording.percent}
    text = templates.from_string(_asset("page.html")).render(
        **vars(outline),
        segment_cols=outline.settings.segment_cols,
        held=sum(table.held for table in outline.tables),
        found=sum(table.found for table in outline.tables),
        glossary=glossary(
            outline.kind, {name for table in content.tables for name, _ in table["columns"]}
        ),
        content=content,
        version=__version__,
        style=_asset("page.css"),
        library=get_plotlyjs(),
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS.split()),
    )
    return Page(text)


def _asset(name: str) -> str:
    return (resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")
