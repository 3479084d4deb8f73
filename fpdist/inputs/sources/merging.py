"""One list of columns for files that each have their own."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from fpdist.errors import DataError
from fpdist.inputs.column_names import fold, list_columns


class MergedColumns:
    """Names match in any letter case, unless one file has both spellings, as Milk and milk."""

    def __init__(self, names_by_file: Mapping[str, Sequence[str]]) -> None:
        """It takes one file for each distinct list of names."""
        self._names_by_file = names_by_file
        self._ambiguous = {
            folded
            for names in names_by_file.values()
            for folded, spellings in Counter(map(fold, set(names))).items()
            if spellings > 1
        }
        self._spellings: dict[tuple[str, int], str] = {}
        for names in names_by_file.values():
            for key, name in zip(self._keys(names), names, strict=True):
                self._spellings.setdefault(key, name)
        self.names = list(self._spellings.values())
        """As the first file that has each column spells it."""

    def places(self, names: Sequence[str]) -> list[int | None]:
        """Where a file with these names has each of the merged columns, if it has it."""
        positions = {key: n for n, key in enumerate(self._keys(names))}
        return list(map(positions.get, self._spellings))

    def require(self, columns: Collection[str]) -> None:
        for file, names in self._names_by_file.items():
            for name, place in zip(self.names, self.places(names), strict=True):
                if place is None and name in columns:
                    raise DataError(
                        f"{file} has no column {name!r}, though another file has. "
                        f"{list_columns(names)} Choose the files with a glob, or add the column."
                    )

    def _keys(self, names: Sequence[str]) -> list[tuple[str, int]]:
        """A column is known by its name, and by how many before it have that name too."""
        seen: Counter[str] = Counter()
        keys = []
        for name in names:
            known_as = name if fold(name) in self._ambiguous else fold(name)
            keys.append((known_as, seen[known_as]))
            seen[known_as] += 1
        return keys
