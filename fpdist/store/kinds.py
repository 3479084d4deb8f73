"""The kinds of result folder, each declared once.

A declaration is all that the store needs to write, check, publish, read and export a kind, and
all that `fpdist.load`, `fpdist report` and a command's job need to know of it. To add a kind:

1. declare it here, and add it to `KINDS`;
2. write the function that makes its `Findings`, as in model/questions/related.py;
3. write its command in cli/commands/, and have that hand the findings to `Job.deliver`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fpdist.columns import ANTECEDENT, CONSEQUENT, EXTRA_VALUE, FREQ, ITEM, ITEMS

# The subfolders of a result: see docs/format.md.
ITEMSETS, RULES, RELATED, RECOMMENDATIONS = "itemsets", "rules", "related", "recommendations"
FREQUENT_ITEMS, SEGMENTS, NAMES, ITEM_INFO = "items", "segments", "names", "item_info"
PAIRS = "pairs"
PATTERNS = "patterns"
METADATA = "metadata"  # not Parquet: Spark ML's own file, which a saved Pipeline looks for

SortKey = str | Callable[[Any], Any]
"""A column's name, or a function from an Arrow batch to a number for each row."""


@dataclass(frozen=True)
class Table:
    """A table that may be large, and that users can export. Any segment columns lead it."""

    name: str
    item_cols: tuple[str, ...]
    """The columns of items, of lists of items, or of lists of those. Exports add their names."""
    marker_cols: tuple[str, ...]
    """Other columns that it always has. A catalog table that lacks one is never replaced."""
    best_by: tuple[SortKey, ...] = ()
    """Exports and displays put the rows with the highest of these first."""
    grouped_by: tuple[str, ...] = ()
    """Columns that sort the rows before `best_by` does, in ascending order."""


@dataclass(frozen=True)
class Kind:
    command: str
    """The one that writes it. Its module in cli/commands/ and its function have this name too."""
    manifest: str
    """The JSON file that makes a folder one of this kind. It is written last."""
    tables: tuple[Table, ...]
    other_folders: tuple[str, ...] = (NAMES,)
    """The subfolders that it may have besides. They are not exported."""
    catalog_prefix: str = ""
    """Starts its tables' names in the catalog, where another kind has tables of the same names."""
    result: str = "fpdist.result:Tables"
    """The class that `fpdist.load` makes of its `Findings`. Named, to be imported when needed."""
    page: str = "fpdist.present.report.plain:plain_page"
    """The function from its `Findings`, and the most rows to hold, to the report's `Page`."""

    def table(self, name: str) -> Table:
        return next(table for table in self.tables if table.name == name)


def numbers(rows: Any, column: str) -> Any:
    """A column of an Arrow batch as a NumPy array, with NaN for null. NaN is sorted last."""
    return rows[column].to_numpy(zero_copy_only=False)


def _beyond_chance(rules: Any) -> Any:
    """What the summary ranks rules by: their extra value or, without values, extra baskets."""
    if EXTRA_VALUE in rules.schema.names:
        extra = numbers(rules, EXTRA_VALUE)
    else:
        freq, lift = numbers(rules, FREQ), numbers(rules, "lift")
        extra = freq - freq / lift.clip(min=1e-300)  # lift is 0 only where freq is
    return extra.round(6)  # so that a rule ties with its mirror image


def _baskets_moved(changes: Any) -> Any:
    return abs(numbers(changes, "extra_baskets"))


def one_way_lead(rules: Any) -> Any:
    """How many more sequences have a rule's steps in its order than the other way round."""
    return numbers(rules, FREQ) - numbers(rules, "reverse_freq")


_SIDES = (ANTECEDENT, CONSEQUENT)

# A mined model is more than its tables, so model/saving.py and loading/ add to the store's work.
MINING = Kind(
    "mine",
    "run.json",
    (
        Table(ITEMSETS, (ITEMS,), (FREQ,), best_by=(FREQ,)),
        Table(RULES, _SIDES, ("confidence", "lift"), best_by=(_beyond_chance, FREQ, "confidence")),
    ),
    other_folders=(FREQUENT_ITEMS, SEGMENTS, NAMES, ITEM_INFO, PAIRS, METADATA),
)
EVALUATION = Kind(
    "evaluate",
    "evaluate.json",
    (Table(RULES, _SIDES, ("mined_lift",), best_by=(_beyond_chance, "mined_lift")),),
    catalog_prefix="evaluated_",
    page="fpdist.present.report.page:page_of_evaluation",
)
COMPARISON = Kind(
    "compare",
    "compare.json",
    (
        Table(ITEMSETS, (ITEMS,), ("freq_before",), best_by=(_baskets_moved,)),
        Table(RULES, _SIDES, ("freq_before",), best_by=(_baskets_moved,)),
    ),
    catalog_prefix="changed_",
    result="fpdist.result:Comparison",
    page="fpdist.present.report.page:page_of_comparison",
)
PARTNERS = Kind(
    "related",
    "related.json",
    (Table(RELATED, (ITEM, RELATED), ("related_freq",), grouped_by=(ITEM, "rank")),),
)
SCORING = Kind(
    "recommend",
    "recommend.json",
    (Table(RECOMMENDATIONS, (ITEM, ANTECEDENT), ("rank", "confidence", "lift")),),
)
SEQUENCES = Kind(
    "sequences",
    "sequences.json",
    (
        Table(PATTERNS, ("sequence",), (FREQ,), best_by=(FREQ,)),
        Table(RULES, _SIDES, ("median_gap",), best_by=(one_way_lead, FREQ)),
    ),
    catalog_prefix="sequential_",
    result="fpdist.sequence_api:SequenceResult",
    page="fpdist.present.sequences.page:page_of_sequences",
)

KINDS = (MINING, EVALUATION, COMPARISON, PARTNERS, SCORING, SEQUENCES)
