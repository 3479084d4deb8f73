"""Telling the folder of a table from a folder of files.

Such a folder also holds rows that were deleted or written twice. Only the table's log says which
count, so it is read through its own format or not at all.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

from fpdist.errors import UsageError
from fpdist.inputs.sources.storage import Storage, child, split_root

DELTA, HUDI, ICEBERG, SINK = "delta", "hudi", "iceberg", "streaming sink"

_LOGS = {"_delta_log": DELTA, ".hoodie": HUDI, "_spark_metadata": SINK, "metadata": ICEBERG}


def kind_of(storage: Storage, folder: str, names: Collection[str] | None = None) -> str | None:
    """The kind of table that has its root in this folder. `names` are those in it, if known."""
    for name, kind in _LOGS.items():
        with suppress(OSError):  # a folder above the input may be closed to us
            if (names is None or name in names) and _is_log(storage, child(folder, name), kind):
                return kind
    return None


def refuse_below_a_table(storage: Storage, given: str, paths: Iterable[str]) -> None:
    """Refuse these paths, which the input `given` stands for, if a table's root is above one."""
    above = set()
    for path in paths:
        root, names = split_root(path)
        above |= {child(root, "/".join(names[:depth])) for depth in range(1, len(names))}
    for folder in sorted(above):
        if kind := kind_of(storage, folder):
            raise not_plain_files(given, folder, kind)


def not_plain_files(given: str, root: str, kind: str) -> UsageError:
    if kind == SINK:
        cause = f"the streaming sink at {root}, whose folder may hold a batch twice"
    else:
        cause = f"the {kind.title()} table at {root}, whose folder also holds deleted rows"
    way_in = f"Give {root} as the input, with no `format`"
    if kind == ICEBERG:
        way_in = "Give the table's name in the catalog as the input, and set `format` to table"
    return UsageError(
        f"{given} stands for files of {cause}. {way_in}. Choose partitions with `where`."
    )


def _is_log(storage: Storage, path: str, kind: str) -> bool:
    entry = storage.entry(path)
    if entry is None or not entry.is_folder:
        return False
    return kind != ICEBERG or any(".metadata.json" in one.name for one in storage.entries(path))
