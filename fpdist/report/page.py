"""Put a result, the page's style and script, and the chart library into one HTML file."""

from importlib.resources import files

import jinja2
from plotly.offline import get_plotlyjs

from fpdist.report import DEFAULT_RULES, wording
from fpdist.report.content import ITEMS_IN_CHART, Content
from fpdist.report.folder import ResultFolder

# They share one scope, and each uses only those before it.
SCRIPTS = ["text", "rules", "table", "picked", "charts", "network", "download", "main"]


def render(result_folder: str, rules: int = DEFAULT_RULES) -> str:
    """The report on a local result folder, holding at most this many of its best rules."""
    folder = ResultFolder(result_folder)
    content = Content(folder, rules)
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"counted": wording.counted, "percent": wording.percent}
    return templates.from_string(_asset("page.html")).render(
        run=folder.manifest,
        segment_cols=folder.segment_cols,
        subject=wording.subject(folder),
        sentences=wording.describe(folder.manifest),
        content=content,
        shown=len(content.rules.get("segment", [])),
        data={
            "rules": content.rules,
            "measures": list(content.measures.items()),
            "items": content.items,
            "labels": content.labels,
            "itemCounts": content.item_counts,
            "itemTotals": content.item_totals,
            "itemsInChart": ITEMS_IN_CHART,
            "segments": content.segments,
            "segmentCols": folder.segment_cols,
        },
        style=_asset("page.css"),
        library=get_plotlyjs(),
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS),
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
