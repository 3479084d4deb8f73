"""The report, for the `report` methods of either engine."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from fpdist.engine.files import Files, LocalFiles
from fpdist.model.analysis import Analysis
from fpdist.model.model import Model
from fpdist.report.destination import check_destination

if TYPE_CHECKING:
    from fpdist.report.page import Page

Path = str | os.PathLike[str]


def report_on(
    subject: Callable[[], Model | Analysis],
    path: Path | None,
    rules: int,
    files: Files | None = None,
) -> "Page":
    """A path that cannot be used is refused before the `subject` is computed."""
    from fpdist.report.page import page_of, page_of_analysis  # slow to import

    if path is not None:
        check_destination(files or LocalFiles(), os.fspath(path), option="path")
    found = subject()
    page = page_of(found, rules) if isinstance(found, Model) else page_of_analysis(found, rules)
    if path is not None:
        page.write(path, files, option="path")
    return page
