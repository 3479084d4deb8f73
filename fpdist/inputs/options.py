"""What to read, and how it was saved."""

from dataclasses import dataclass, field
from typing import Any

from fpdist.errors import UsageError

_FORMATS = {
    **{name: name for name in ["parquet", "orc", "json", "csv", "tsv", "fimi", "spmf", "table"]},
    **{"jdbc": "jdbc", "jsonl": "json", "ndjson": "json", "dat": "fimi"},
    **dict.fromkeys(["excel", "xlsx", "xls", "ods"], "excel"),
}
_SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _option(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Source:
    path: str = field(metadata={"help": "A file, a folder, a glob or a catalog table."})
    format: str | None = _option(
        None,
        "parquet, orc, json, csv, tsv, excel, fimi, spmf, table (in the catalog), or any other "
        "Spark source. By default it follows the file's name.",
    )
    options: dict[str, str] = field(
        default_factory=dict, metadata={"help": "An option of the Spark source, as key=value."}
    )
    where: str | None = _option(None, "A SQL condition. Only the rows that meet it are read.")
    sep: str | None = _option(None, "The character between the fields of a text file, or 'tab'.")
    item_sep: str | None = _option(
        None, "The character between the items, if one field lists them, as in 'milk|bread'."
    )
    encoding: str | None = _option(
        None, "The encoding of a text file, such as windows-1252 or utf-16. By default UTF-8."
    )
    skip_rows: int = _option(0, "The number of lines to skip at the top of each text file.")
    item_names: str | None = _option(
        None, "A file with the columns item and name, to label the summary and the exports."
    )

    sheet: str | None = _option(None, "The name of the sheet to read, if a workbook has several.")
    decimal: str | None = _option(
        None, "The decimal mark of numbers in text: ',' for 1.234,5 or '.' for 1,234.5."
    )
    date_format: str | None = _option(
        None, "How dates in text are spelled, if not as 2026-03-15: such as '%d/%m/%Y %H:%M'."
    )
    missing: tuple[str, ...] = _option(
        (), "A text that stands for an empty cell and is no item, such as NA or -1."
    )
    trailing_zero: str | None = _option(
        None, "drop reads the item 12.0 as 12, and keep lets them be two items."
    )

    def __post_init__(self) -> None:
        missing = self.missing if isinstance(self.missing, list | tuple | set) else [self.missing]
        object.__setattr__(self, "missing", tuple(str(m) for m in missing if m is not None))
        if self.decimal not in (None, ",", "."):
            raise UsageError(f"`decimal` is {self.decimal!r}, but must be ',' or '.'.")
        if self.trailing_zero not in (None, "drop", "keep"):
            raise UsageError(
                f"`trailing_zero` is {self.trailing_zero!r}, but must be drop or keep."
            )
        if self.date_format is not None and "%" not in self.date_format:
            raise UsageError(
                f"`date_format` is {self.date_format!r}, but must be in the codes of strptime, "
                "such as '%d/%m/%Y %H:%M'."
            )
        if self.format and self.format.lower() in _FORMATS:  # others may be names of classes
            object.__setattr__(self, "format", _FORMATS[self.format.lower()])
        for name in ("sep", "item_sep"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, character(value, name))
        if not isinstance(self.skip_rows, int) or self.skip_rows < 0:
            raise UsageError(f"`skip_rows` is {self.skip_rows!r}, but must be 0 or more.")

    def option(self, *names: str) -> str | None:
        """The value of a Spark option under any of its names, whose letter case is free."""
        wanted = {name.lower() for name in names}
        return next((str(v) for key, v in self.options.items() if key.lower() in wanted), None)

    def refuse_file_options(self) -> None:
        """For data that is not read from a file."""
        for name in ("format", "options", "sep", "encoding", "skip_rows", "sheet"):
            if getattr(self, name):
                raise UsageError(f"`{name}` is for reading a file, but this is not a path.")

    def is_set(self, name: str) -> bool:
        return (self.option(name) or "").lower() == "true"


def character(value: str, option: str) -> str:
    """A separator, from the character itself or from its name."""
    found = _SEPARATOR_NAMES.get(value.lower(), value)
    if len(found) != 1 or found in '"\r\n':
        raise UsageError(f"`{option}` is {value!r}, but must be one character, 'tab' or 'space'.")
    return found
