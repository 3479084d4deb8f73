"""The report on a result folder of any kind."""

from fpdist.engine.folder import Folder
from fpdist.model.loading import read_model
from fpdist.present.report import DEFAULT_RULES
from fpdist.present.report.page import Page, page_of, page_of_findings
from fpdist.store.kinds import MINING
from fpdist.store.manifest import kind_in
from fpdist.store.read import read_findings


def page_of_folder(folder: Folder, rules: int = DEFAULT_RULES) -> Page:
    """The folder's engine does the work."""
    kind = kind_in(folder)
    if kind and kind is not MINING:
        return page_of_findings(read_findings(folder, kind), rules)
    model = read_model(folder)
    # MLlib saves no rules, and no manifest to say that none were wanted.
    with_rules = kind is None or model.manifest.rules is not None
    return page_of(model, rules, name=folder.files.resolve(folder.path), with_rules=with_rules)
