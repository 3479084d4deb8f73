"""The header of delimited files."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from fpdist.errors import DataError, UsageError
from fpdist.inputs.dialect import SEPARATORS, Dialect, Spaces
from fpdist.inputs.layout import fold, list_columns
from fpdist.inputs.lines import Lines

_READERS = 8  # opening a file on an object store is mostly waiting


@dataclass(frozen=True)
class Header:
    names: list[str]
    lines: set[str]
    """The header and the skipped lines above it, as every file spells them."""

    @classmethod
    def read(cls, lines: Lines, dialect: Dialect | Spaces, head: list[str]) -> "Header":
        rows = dialect.rows(head[lines.skip :])
        if not rows:
            return cls([], set(head))
        start, end, names = rows[0]
        start, end = start + lines.skip, end + lines.skip
        names = [name or unnamed(position) for position, name in enumerate(names)]
        return cls(names, {*head[:start], "\n".join(head[start:end])})

    def shared(self, lines: Lines, dialect: Dialect | Spaces, first: str) -> "Header":
        """The header of all the files, which must have the same columns as the first."""
        others = [file for file in lines.listing.files if file != first]

        def read(file: str) -> Header:
            return Header.read(lines, dialect, lines.head(file, filled=2))

        spellings = set(self.lines)
        with ThreadPoolExecutor(_READERS) as pool:
            for file, header in zip(others, pool.map(read, others), strict=True):
                if header.names and list(map(fold, header.names)) != list(map(fold, self.names)):
                    pool.shutdown(cancel_futures=True)
                    raise DataError(
                        f"All files must have the same header, but two differ. In {first}: "
                        f"{list_columns(self.names)} In {file}: {list_columns(header.names)}"
                    )
                spellings |= header.lines
        return Header(self.names, spellings)


def unnamed(position: int) -> str:
    return f"_c{position}"


def misplaced(error: UsageError, head: list[str], skip: int, wanted: Sequence[str]) -> UsageError:
    """Add to an error about a column what in the file's first lines may have caused it."""
    names = set(map(fold, wanted))
    for number, line in enumerate(head):
        if names and names <= {
            fold(cell.strip('" ')) for cell in re.split(f"[{SEPARATORS}]", line)
        }:
            if number > skip and any(head[skip:number]):
                hint = f"Line {number + 1} looks like the header: set `skip_rows` to {number}."
            elif number < skip:
                hint = f"Line {number + 1} looks like the header, but `skip_rows` leaves it out."
            else:
                hint = "If the fields are not split rightly, give `sep`."
            return UsageError(f"{error.message} {hint}")
    return error
