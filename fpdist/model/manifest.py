"""run.json: the file that makes a folder a result, and says what the result is."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from fpdist.errors import DataError
from fpdist.version import __version__

FORMAT_VERSION = 1
MANIFEST = "run.json"

# The Parquet folders beside it. Segment columns, if any, lead each but the last.
ITEMSETS = "itemsets"  # items, freq, support
RULES = "rules"  # antecedent, consequent, confidence, lift, support, and the measures asked for
ITEMS = "items"  # item, freq: every frequent item
SEGMENTS = "segments"  # baskets, min_count; only in a segmented result
NAMES = "names"  # item, name; only if names were given
METADATA = "metadata"  # not Parquet: Spark ML's own file, which a saved Pipeline looks for


@dataclass(frozen=True)
class Manifest:
    baskets: int
    min_count: int | None
    """The count that an itemset had to reach. None if segmented: see the segments table."""
    itemsets: int
    rules: int | None
    """None if no rules were written."""
    parameters: dict[str, Any]
    """The fields of `Settings`."""
    frequent_items: int = 0
    distinct_items: int = 0
    items_differing_in_case: int = 0
    """Items that equal another but for letter case."""
    segments: int | None = None
    groups: int = 0
    shuffled_items: int = 0
    """In all the groups' conditional transactions."""
    left_out: dict[str, int] = field(default_factory=dict)
    """By reason: rows_without_key, null_baskets, large_baskets."""
    input: dict[str, Any] = field(default_factory=dict)
    """What the command read, and how. It holds no secrets."""
    seconds: dict[str, float] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    fpdist_version: str = __version__

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2, ensure_ascii=False, default=str) + "\n"

    @classmethod
    def parse(cls, text: str | bytes, folder: str) -> "Manifest":
        try:
            content = json.loads(text)
            version = content["format_version"]
            if version <= FORMAT_VERSION:
                return cls(**content)
        except (ValueError, TypeError, KeyError) as error:
            raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from None
        raise DataError(
            f"The result in {folder} has format version {version}, and this fpdist reads up to "
            f"version {FORMAT_VERSION}. Upgrade fpdist."
        )


def damaged(folder: str, cause: str) -> DataError:
    return DataError(f"The result in {folder} is damaged: {cause}. Restore it, or mine again.")


def not_a_result(folder: str) -> DataError:
    return DataError(
        f"{folder} is not an fpdist result: it has no {MANIFEST}. "
        "Give the folder that a finished run wrote."
    )
