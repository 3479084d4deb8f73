"""The report on a kind of result that has no page of its own: the first rows of each table."""

from fpdist.present.notebook.display import of_tables
from fpdist.present.report.page import Page, filled
from fpdist.store.findings import Findings


def plain_page(findings: Findings, rows: int) -> Page:
    display = of_tables(findings, rows)
    return filled("plain.html", title=display.headline, tables=display.html())
