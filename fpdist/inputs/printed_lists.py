"""Baskets that are texts: milk|bread, or a list as Python, JSON, R or SQL prints it."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.cleaning import trim

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BRACKETS = r"(?s)^(?:frozenset\(\{(.*)\}\)|\[(.*)\]|\{(.*)\}|c?\((.*)\)|(?:frozen)?set\(\))$"
_ITEM = re.compile(rf"(?:np\.\w+\()?({_QUOTED})\)?|([^,\s][^,]*)")
# Lists that commas alone split rightly.
_SIMPLE_ITEM = r"""(?:'[^'",\\]*'|"[^'",\\]*"|[0-9]+)"""
_SIMPLE = rf"^{_SIMPLE_ITEM}(?:, ?{_SIMPLE_ITEM})*$"
_NO_ITEM = ("None", "null", "NULL", "nan", "NaN")


def are_lists(texts: Sequence[str | None]) -> bool:
    """Whether most of the texts are lists in brackets."""
    filled = [re.sub(_QUOTED, "", text.strip()) for text in texts[:100] if text and text.strip()]
    insides = ["".join(found.groups("")) for text in filled if (found := re.match(_BRACKETS, text))]
    return 2 * sum(not re.search(r"[][{}]|^[^(]*\)", inside) for inside in insides) > len(filled)


def split(texts: cells.Values, sep: str) -> pa.Array:
    return pc.split_pattern(cells.plain(texts), sep)


def parse_lists(texts: cells.Values, sep: str) -> pa.Array:
    texts = trim(cells.plain(texts))
    odd = cells.first_where(texts, pc.invert(pc.match_substring_regex(texts, _BRACKETS)))
    if odd is not None:
        raise _mixed(odd)
    insides = pc.replace_substring_regex(texts, _BRACKETS, r"\1\2\3\4")
    if sep not in ", ":
        return split(insides, sep)
    lists = pc.split_pattern(insides, ",")
    lists = cells.with_items(lists, pc.utf8_trim(lists.flatten(), " '\""))
    others = pc.invert(pc.match_substring_regex(insides, _SIMPLE)).fill_null(False)
    parsed = pa.array(map(_items, insides.filter(others).to_pylist()), lists.type)
    return cells.replaced(lists, others, parsed)


def refuse_pieces_of_lists(items: pa.Array) -> None:
    """Refuse an item such as ['milk', which comes of splitting a printed list like other text."""
    opening = items.filter(pc.starts_with(items, "["))
    if piece := cells.first_where(opening, pc.match_substring_regex(opening, r"""^\[['"]""")):
        raise _mixed(piece)


def _mixed(text: str) -> DataError:
    return DataError(
        f"Some baskets are lists in brackets and others are not, as {text[:200]!r} shows. If a "
        "line is a header, name its column in `items_col`. If a text stands for no basket, give it "
        "in `missing`."
    )


def _items(inside: str) -> list[str]:
    if re.search(r"\s\.\.\.(\s|,|$)", re.sub(_QUOTED, "", inside)):
        raise DataError(f"The basket [{inside[:200]}] was cut short when it was printed.")
    if re.fullmatch(r"[-.\d\s]*", inside):  # NumPy prints no commas
        return inside.split()
    found = _ITEM.findall(inside)
    return [_unquoted(quoted) if quoted else bare for quoted, bare in found if bare not in _NO_ITEM]


def _unquoted(quoted: str) -> str:
    for read in (json.loads, ast.literal_eval) if "\\" in quoted else ():
        with suppress(ValueError, SyntaxError):
            return str(read(quoted))
    return quoted[1:-1]
