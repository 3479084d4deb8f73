"""`render`: the report on a result folder, as text."""

from fpdist.engine.folder import Folder
from fpdist.present.pages import local
from fpdist.present.report import DEFAULT_RULES
from fpdist.present.report.folders import page_of_folder


def render(result_folder: str, rules: int = DEFAULT_RULES) -> str:
    """The report on a local result folder, holding at most this many of its best rules."""
    return page_of_folder(Folder(local(result_folder)), rules).html
