"""Telling a URI, such as s3a://bucket/key or file:/data, from a plain path."""

import os
import re

# A single letter before the colon is a drive of Windows.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):/")


def scheme_of(path: str | os.PathLike[str]) -> str | None:
    """In lower case, or None for a plain path."""
    match = _SCHEME.match(os.fspath(path))
    return match[1].lower() if match else None


def is_remote(path: str | os.PathLike[str]) -> bool:
    """Whether it names a file system other than the local disk. A plain path names none."""
    return scheme_of(path) not in (None, "file")
