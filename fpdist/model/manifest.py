"""run.json: the file that makes a folder a result, and says what the result is."""

import json
import zlib
from dataclasses import asdict, dataclass, field, fields
from functools import reduce
from operator import getitem
from typing import Any, get_origin

from fpdist.errors import DataError, UsageError
from fpdist.settings import PARAMETERS, Settings
from fpdist.version import __version__

FORMAT_VERSION = 2
MANIFEST = "run.json"

# The Parquet folders beside it: see docs/format.md.
ITEMSETS, RULES, ITEMS, SEGMENTS, NAMES = "itemsets", "rules", "items", "segments", "names"
ITEM_INFO = "item_info"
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
    items_without_level: int = 0
    """Distinct raw items that lack a value at one of the `levels`, up to 65,536."""
    unknown_items: dict[str, list[Any]] = field(default_factory=dict)
    """By option, the listed items that are not in the data."""
    segments: int | None = None
    groups: int = 0
    shuffled_items: int = 0
    """In all the groups' conditional transactions."""
    left_out: dict[str, int] = field(default_factory=dict)
    """By reason: rows_without_key, null_baskets, large_baskets."""
    input: dict[str, Any] = field(default_factory=dict)
    """What was read, and how. It holds no secrets."""
    seconds: dict[str, float] = field(default_factory=dict)
    run_id: str | None = None
    files: dict[str, int] = field(default_factory=dict)
    """The CRC-32 of each file of the tables."""
    types: str | None = None
    """The Arrow schema of the items table, in Base64. Parquet cannot tell all types apart."""
    format_version: int = FORMAT_VERSION
    fpdist_version: str = __version__

    @property
    def settings(self) -> Settings:
        """A parameter that a later release has added is passed over."""
        return Settings(**{n: v for n, v in self.parameters.items() if n in PARAMETERS})

    def to_json(self) -> str:
        content = json.loads(json.dumps(asdict(self), default=str))
        keys = [key for key in content if key != "parameters"]
        covered = " ".join([*keys, *(f"parameters.{name}" for name in self.parameters)])
        content["checksum"] = {"crc32": _checksum(content, covered), "of": covered}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def parse(cls, text: str | bytes, folder: str) -> "Manifest":
        try:
            content = json.loads(text)
            version = content["format_version"]
            if version <= FORMAT_VERSION:
                return cls._checked(content)
        except (ValueError, TypeError, KeyError, AttributeError, UsageError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise damaged(folder, f"{MANIFEST} cannot be read ({cause})") from None
        raise DataError(
            f"The result in {folder} has format version {version}, and this fpdist reads up to "
            f"version {FORMAT_VERSION}. Upgrade fpdist."
        )

    @classmethod
    def _checked(cls, content: dict[str, Any]) -> "Manifest":
        if content["format_version"] != 1 or "checksum" in content:
            checksum = content["checksum"]
            if _checksum(content, checksum["of"]) != checksum["crc32"]:
                raise ValueError("it has changed since it was written")
        manifest = cls(**{f.name: content[f.name] for f in fields(cls) if f.name in content})
        for declared in fields(cls):
            value, kind = getattr(manifest, declared.name), declared.type
            kind = dict if get_origin(kind) is dict else kind
            if not isinstance(value, kind) or (isinstance(value, int) and not 0 <= value < 2**62):  # type: ignore[arg-type]
                raise ValueError(f"{declared.name} is {value!r}")
        _ = manifest.settings
        return manifest


def _checksum(content: dict[str, Any], covered: str) -> int:
    """Of the keys that the writer names, so that a reader need not know them."""
    values = [reduce(getitem, key.split("."), content) for key in covered.split(" ")]
    return zlib.crc32(json.dumps(values, sort_keys=True).encode())


def damaged(folder: str, cause: str) -> DataError:
    return DataError(
        f"The result in {folder} is damaged: {cause}. If it has just been replaced, load it again. "
        "If not, restore it or mine again."
    )


def not_a_result(folder: str) -> DataError:
    return DataError(
        f"{folder} is not an fpdist result: it has no {MANIFEST}. "
        "Give the folder that a finished run wrote."
    )
