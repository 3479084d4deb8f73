"""Where results go: local paths, and the report for either engine."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from fpdist.engine.files import Files, LocalFiles
from fpdist.engine.uris import scheme_of
from fpdist.errors import UsageError
from fpdist.model.model import Model
from fpdist.present.report.destination import check_destination
from fpdist.store.findings import Findings

if TYPE_CHECKING:
    from fpdist.present.report.page import Page

Path = str | os.PathLike[str]


def local(path: Path) -> str:
    """A URI would be taken for a folder named s3: on this disk."""
    if scheme_of(path):
        raise UsageError(
            f"{path} is not a local path. Only Spark reaches other file systems: use the command, "
            "or fpdist.FPGrowthModel."
        )
    return os.fspath(path)


def report_on(
    subject: Callable[[], Model | Findings],
    path: Path | None,
    rules: int,
    files: Files | None = None,
) -> "Page":
    """A path that cannot be used is refused before the `subject` is computed."""
    from fpdist.present.report.page import page_of, page_of_findings  # slow to import

    if path is not None:
        path = os.fspath(path) if files else local(path)
        check_destination(files or LocalFiles(), path, option="path")
    found = subject()
    page = page_of(found, rules) if isinstance(found, Model) else page_of_findings(found, rules)
    if path is not None:
        page.write(path, files, option="path")
    return page
