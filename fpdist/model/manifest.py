"""What run.json says of a mined model."""

from dataclasses import dataclass, field, fields
from typing import Any, get_origin

from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.settings import PARAMETERS, Settings
from fpdist.store.kinds import MINING
from fpdist.store.manifest import FORMAT_VERSION, read_manifest, reading
from fpdist.version import __version__

_LARGEST_COUNT = 2**62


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
    pairs: int | None = None
    """How many passed the basket filters, for `related`. None if no verdicts were written."""
    overview: dict[str, Any] = field(default_factory=dict)
    """The fields of `Overview`: one basket, the sizes of all, and the commonest items."""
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
    """By reason: rows_without_key, rows_without_item, null_baskets, large_baskets."""
    input: dict[str, Any] = field(default_factory=dict)
    """What was read, and how. It holds no secrets."""
    fingerprint: str | None = None
    """Of the baskets, to know them again in any order."""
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

    @classmethod
    def read(cls, folder: Folder) -> "Manifest | None":
        """None if the folder has no run.json. Keys that a later release adds are passed over."""
        if (content := read_manifest(folder, MINING)) is None:
            return None
        with reading(folder.path, MINING.manifest):
            known = {f.name: content[f.name] for f in fields(cls) if f.name in content}
            manifest = cls(**known | {"format_version": content["format_version"]})
            manifest._check()
        return manifest

    def _check(self) -> None:
        """Format 1 has no checksum, so each value's type is checked too."""
        for declared in fields(self):
            value = getattr(self, declared.name)
            kind: Any = dict if get_origin(declared.type) is dict else declared.type
            out_of_range = isinstance(value, int) and not 0 <= value < _LARGEST_COUNT
            if out_of_range or not isinstance(value, kind):
                raise ValueError(f"{declared.name} is {value!r}")
        try:
            _ = self.settings
        except UsageError as error:
            raise ValueError(str(error)) from None
