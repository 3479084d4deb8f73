"""What was read, and what was not. An id or a filler among the items shows here at a glance."""

from collections.abc import Iterator, Mapping
from typing import Any

from fpdist.errors import Spelling
from fpdist.model.manifest import Manifest
from fpdist.present.labels import Labels
from fpdist.present.wording import LEFT_OUT, counted


def what_was_read(run: Manifest, labels: Labels, spelling: Spelling) -> Iterator[str]:
    yield from _overview(run, labels)
    yield from what_was_left_out(run.left_out, run.input, spelling)
    if number := run.items_without_level:
        items = ("at least " if number >= 1 << 16 else "") + counted(number, "item")
        yield f"The item table gives no value at some level for {items}. Their baskets still count."
    if number := run.items_differing_in_case:
        yield (
            f"Kept apart {counted(number, 'item')} that only letter case tells from another. "
            f"{spelling('ignore_case')} merges them."
        )


def what_was_left_out(
    left_out: Mapping[str, int], source: Mapping[str, Any], spelling: Spelling
) -> Iterator[str]:
    """`left_out` has counts by reason, and `source` is the reader's record of the input."""
    if names := source.get("passed_over"):
        number = source.get("passed_over_count", len(names))
        what = "1 file or subfolder" if number == 1 else f"{number:,} files or subfolders"
        yield f"Passed over {what}: {_with_the_rest(', '.join(names), number - len(names))}."
    for reason, (noun, why) in LEFT_OUT.items():
        if number := left_out.get(reason):
            yield f"Left out {counted(number, noun)} {why}."
    if columns := source.get("unique_columns"):
        yield (
            f"Left out, since nearly every value is different: {', '.join(columns)}. To mine "
            f"them, name the columns with {spelling('columns')}."
        )


def _overview(run: Manifest, labels: Labels) -> Iterator[str]:
    """MLlib and earlier releases stored none."""
    overview = run.overview
    if example := overview.get("example"):
        unshown = overview["example_size"] - len(example)
        yield f"One basket, as it was read: {_with_the_rest(labels.joined(example), unshown)}."
        yield (
            f"The median basket has {counted(overview['median_size'], 'item')}, and the largest "
            f"has {overview['largest_size']:,}."
        )
    if commonest := overview.get("commonest"):
        shares = (f"{labels.joined([item])} ({_share(n, run.baskets)})" for item, n in commonest)
        yield f"The commonest items, with their shares of the baskets: {', '.join(shares)}."


def _with_the_rest(shown: str, more: int) -> str:
    return f"{shown} and {more:,} more" if more else shown


def _share(part: int, whole: int) -> str:
    """Only what is in every basket reads as 100%."""
    percent = 100 * part / whole
    return f"{percent if part == whole else min(percent, 99.9):.3g}%"
