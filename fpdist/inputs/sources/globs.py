"""Globs as Hadoop reads them: with *, ?, [abc], [^abc], {one,other} and a backslash to escape."""

import re
from fnmatch import fnmatchcase

from fpdist.inputs.sources.storage import Entry, Storage, child, split_root

SPECIAL = r"[][{}*?\\]"
_INNERMOST_BRACES = re.compile(r"(?<!\\)\{([^{}]*)\}")


def expand(storage: Storage, glob: str) -> list[Entry]:
    """What a resolved glob matches. No wildcard matches a hidden name."""
    found = {entry for pattern in _alternatives(glob) for entry in _expand(storage, pattern)}
    return sorted(found)


def matches(name: str, glob: str) -> bool:
    """Whether the name of a file or folder fits."""
    patterns = (re.sub(r"\\(.)", r"[\1]", one.replace("[^", "[!")) for one in _alternatives(glob))
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def is_hidden(name: str) -> bool:
    """As in Hadoop, such files are bookkeeping, or are still being written."""
    is_bookkeeping = name.startswith(".") or (name.startswith("_") and "=" not in name)
    return is_bookkeeping or name.endswith("._COPYING_")


def escaped(path: str) -> str:
    """A glob that matches this one path."""
    return re.sub(SPECIAL, r"\\\g<0>", path)


def _alternatives(glob: str) -> list[str]:
    braces = _INNERMOST_BRACES.search(glob)
    if braces is None:
        return [glob]
    before, after = glob[: braces.start()], glob[braces.end() :]
    return [one for word in braces[1].split(",") for one in _alternatives(before + word + after)]


def _expand(storage: Storage, pattern: str) -> list[Entry]:
    root, names = split_root(pattern)
    plain = next((n for n, name in enumerate(names) if re.search(SPECIAL, name)), len(names))
    found = list(filter(None, [storage.entry(child(root, "/".join(names[:plain])))]))
    for name in names[plain:]:
        folders = [entry.path for entry in found if entry.is_folder]
        if re.search(SPECIAL, name):
            inside = (entry for folder in folders for entry in storage.entries(folder))
            found = [one for one in inside if matches(one.name, name) and not is_hidden(one.name)]
        else:
            found = list(filter(None, (storage.entry(child(folder, name)) for folder in folders)))
    return found
