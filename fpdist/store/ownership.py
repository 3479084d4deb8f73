"""Telling what fpdist writes in an output folder from what someone else has put there."""

import json
import re
from collections.abc import Iterator

from fpdist.engine.files import Files
from fpdist.store.kinds import Kind

POINTER = "_swapping"
"""In a folder on an object store while it is being replaced: see `publish`."""

EXPORT_FORMATS = ("csv", "jsonl")
# What Hadoop's committers and file browsers leave behind.
_BYPRODUCT = re.compile(r"_SUCCESS|_(started|committed)_.*|.*_\$folder\$|\..*\.crc|\.DS_Store")


def is_our_manifest(files: Files, path: str) -> bool:
    """Other programs write files of this name too."""
    if files.is_folder(path):  # Spark Connect can write only folders
        parts = [name for name in files.list(path) if name.startswith("part-")]
        return len(parts) == 1 and is_our_manifest(files, f"{path}/{parts[0]}")
    try:
        content = json.loads(files.read_bytes(path))
    except ValueError:
        return False
    return isinstance(content, dict) and "fpdist_version" in content


def foreign_files(files: Files, folder: str, kind: Kind) -> Iterator[str]:
    """The paths within an output folder that fpdist does not write."""
    names = _foreign_names(files, folder, kind)
    return (name for name in names if holds_a_file(files, f"{folder}/{name}"))


def holds_a_file(files: Files, path: str) -> bool:
    """Or is one. Some object stores show a deleted folder for a while, empty, and then drop it."""
    if files.is_folder(path):
        return any(holds_a_file(files, f"{path}/{name}") for name in files.list(path))
    return files.exists(path)


def _foreign_names(files: Files, folder: str, kind: Kind) -> Iterator[str]:
    tables = [table.name for table in kind.tables]
    exports = [f"{table}.{format}" for table in tables for format in EXPORT_FORMATS]
    for name in files.list(folder):
        path = f"{folder}/{name}"
        if name in (*tables, *kind.other_folders) and files.is_folder(path):
            for inner in files.list(path):
                if not (inner.startswith("part-") or _BYPRODUCT.fullmatch(inner)):
                    yield f"{name}/{inner}"
        elif not (
            name in (kind.manifest, POINTER, *exports)
            or _BYPRODUCT.fullmatch(name)
            or is_our_page(files, path)
        ):
            yield name


def is_our_page(files: Files, path: str) -> bool:
    """A report, of any release."""
    if not path.lower().endswith((".html", ".htm")) or files.is_folder(path):
        return False
    page = files.read_bytes(path)
    return page.startswith(b"<!doctype html>") and b"<footer>Made by fpdist " in page
