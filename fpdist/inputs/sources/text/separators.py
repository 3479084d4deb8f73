"""Which character stands between the cells of a text file, where none was given.

Of the usual ones, it is the first that the file has outside quotes. The first lines suggest it,
and in a file of baskets every line must agree.
"""

import re
from collections.abc import Iterator, Sequence
from functools import reduce

import pyarrow.compute as pc

from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.sources.text.lines import split_lines

USUAL = ",;\t|"
SPACE = " "
REMARKS = ("#", "%", "@")
"""Between spaces, as in FIMI and SPMF, lines that start with these are not baskets."""

_QUOTED = r'"[^"]*"'
_ONLY_NUMBERS = r"^[0-9 \t]*$"
_EXAMPLES = 100


def in_order(format: str) -> str:
    """The usual separators, with that of the format first."""
    return "\t" + USUAL.replace("\t", "") if format == "tsv" else USUAL


def is_delimited(lines: Sequence[str]) -> bool:
    """Whether a file named neither .csv nor .tsv has more than spaces between its cells."""
    data = [line.strip() for line in lines if not line.lstrip().startswith(REMARKS)]
    return any(sep in line for line in data if not re.match(_ONLY_NUMBERS, line) for sep in USUAL)


def of_baskets(lines: Sequence[str], candidates: str) -> str:
    """For a basket a line."""
    bare = [re.sub(_QUOTED, "x", line) for line in lines]
    lines_with = {sep: [line for line in bare if sep in line] for sep in candidates}
    sep, *rivals = [sep for sep in candidates if lines_with[sep]] or [candidates[0]]
    for rival in rivals:
        if len(lines_with[rival]) >= max(2, len(lines_with[sep])):
            raise _ambiguous(sep, rival, lines_with[rival][0])
    return sep


def of_header(line: str, candidates: str) -> str:
    """The commonest in it, since a name may hold another, as in order;item;price, EUR."""
    return max(candidates, key=re.sub(_QUOTED, "x", line).count)


def of_table(lines: Sequence[str], candidates: str, item_sep: str | None) -> str:
    """For a table without a header, each of whose lines has the separator equally often."""
    bare = [re.sub(_QUOTED, "x", line) for line in lines]
    counts = {sep: {line.count(sep) for line in bare} for sep in candidates}
    regular = [sep for sep in candidates if len(counts[sep]) == 1 and 0 not in counts[sep]]
    regular = [sep for sep in regular if sep != item_sep] or regular
    if len(regular) > 1:
        raise _ambiguous(regular[0], regular[1], lines[0])
    return regular[0] if regular else of_baskets(lines, candidates)


def lines_with_any(chunk: bytes) -> Iterator[str]:
    """Some of a chunk's lines that have a usual separator."""
    if any(sep.encode() in chunk for sep in USUAL):
        lines = split_lines(chunk)
        is_data = pc.invert(pc.match_substring_regex(lines, rf"^\s*[{''.join(REMARKS)}]"))
        found = lines.filter(pc.and_(is_data, pc.match_substring_regex(lines, f"[{USUAL}]")))
        is_numbers = pc.match_substring_regex(found, _ONLY_NUMBERS)
        yield from found.take(pc.sort_indices(is_numbers)[:_EXAMPLES]).to_pylist()


def refuse_others(chunk: bytes, file: str, sep: str, candidates: str) -> None:
    """Refuse a line of baskets from which, had it come first, another separator would follow."""
    rivals = [rival for rival in candidates if rival != sep and rival.encode() in chunk]
    if not rivals:
        return
    lines = split_lines(chunk)
    lines = lines.filter(reduce(pc.or_, (pc.match_substring(lines, rival) for rival in rivals)))
    bare = pc.utf8_trim(pc.replace_substring_regex(lines, _QUOTED, "x"), " \t")
    if sep == SPACE:
        could_stand = pc.match_substring_regex(bare, rf"^[{''.join(REMARKS)}]|{_ONLY_NUMBERS}")
    else:  # such a line may also be the first or last of a field with line breaks
        could_stand = pc.or_(pc.match_substring(lines, sep), pc.match_substring(bare, '"'))
    for rival in rivals:
        is_odd = pc.match_substring(bare, rival)
        if sep == SPACE or candidates.index(rival) > candidates.index(sep):
            is_odd = pc.and_not(is_odd, could_stand)
        if (line := cells.first_where(lines, is_odd)) is not None:
            raise UsageError(
                f"Some lines have {sep!r} between their items, but this line of {file} has "
                f"{rival!r}: {line[:200]}\nIf that is part of an item, give the separator in "
                f"`sep`. If both stand between items, set `sep` to {sep!r} and `item_sep` to "
                f"{rival!r}."
            )


def _ambiguous(sep: str, rival: str, line: str) -> UsageError:
    return UsageError(
        f"The separator could be {sep!r} or {rival!r}, as in the line {line[:200]!r}. Give it in "
        "`sep`. If both stand between items, give the other in `item_sep`."
    )
