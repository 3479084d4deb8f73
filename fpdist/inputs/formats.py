"""The formats that we read ourselves, and how a file's name or first bytes tell its format."""

import re

from fpdist.errors import DataError

TEXT = "text"
"""The format of a file whose name and first bytes tell no more than that."""
EXCEL, JSON = "excel", "json"
DELIMITED = ("csv", "tsv", "fimi", "spmf", EXCEL, TEXT)
COLUMNAR = ("parquet", "orc")
OURS = (*DELIMITED, JSON, *COLUMNAR)
"""The formats of files that need no Spark."""
LISTED = ", ".join(name for name in OURS if name != TEXT)

_BY_EXTENSION = {
    **dict.fromkeys(["parquet", "parq", "pq"], "parquet"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], JSON),
    **dict.fromkeys(["tsv", "tab"], "tsv"),
    **dict.fromkeys(["xlsx", "xlsm", "xlsb", "xls", "ods"], EXCEL),
    **{name: name for name in ["csv", "orc", "avro", "fimi", "spmf"]},
}
_OTHER_NAMES = {"jsonl": JSON, "ndjson": JSON, "dat": "fimi"}
_OTHER_NAMES |= dict.fromkeys(["xlsx", "xls", "ods"], EXCEL)
_BY_START = {rb"PAR1\x15": "parquet", rb"ORC.*\0": "orc", rb"Obj\x01": "avro", rb'\{"': JSON}

_EXPORT = ", which fpdist does not read. Export the data as CSV or Parquet"
_NOT_TEXT = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a spreadsheet or a zip archive. For a spreadsheet, set "
    "`format` to excel or save it as CSV. Unpack an archive",
    rb"\x1f\x8b": "compressed with gzip. Give it a name that ends in .gz",
    rb"BZh\d1AY": "compressed with bzip2. Give it a name that ends in .bz2",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Give it a name that ends in .zst",
    rb"\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|.{257}ustar(?:\0|  \0)": "an archive. "
    "Unpack it",
    rb"PAR1\x15": "Parquet. Set `format` to parquet",
    rb"\s*<(?i:!doctype|html|table|\?xml)": "a web page or XML" + _EXPORT,
    rb"\s*```": "a code block of Markdown. Delete the lines of backticks around it",
    rb"ARROW1\0|FEA1.{0,8}\0|\xff\xff\xff\xff": "an Arrow or Feather file" + _EXPORT,
    rb"SQLite format 3\0|.{8}DUCK.\0": "a database" + _EXPORT,
    rb"%PDF|\{\\rtf": "a PDF or RTF document" + _EXPORT,
    rb"X\n\0\0|RD[XA]\d\n": "a data file of R" + _EXPORT,
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": "a data file of Stata" + _EXPORT,
    rb"\$FL[23]": "a data file of SPSS" + _EXPORT,
    rb"\0{12}\xc2\xea\x81|HEADER RECORD\*{7}": "a data file of SAS" + _EXPORT,
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file" + _EXPORT,
    rb"\x93NUMPY|\x80[\x02-\x05]": "a NumPy file or a pickle" + _EXPORT,
    rb"%%MatrixMarket": "a Matrix Market file" + _EXPORT,
    rb"(?:\s|%[^\n]*\n)*@(?i:relation)\s": "an ARFF file of Weka" + _EXPORT,
    rb"(?:[-+.\d]+(?: +\d+:[-+.\deE]+)+ *(?:\r?\n|\Z)){2}": "a LIBSVM file" + _EXPORT,
    rb"(?:[^\n]*\n){0,40}(?i:insert into|create table) ": "a SQL script" + _EXPORT,
    rb"(?:[^\n]*\n){0,5} *[|+]?(?: ?:?-{3,}:? ?[|+])+(?: ?:?-{3,}:?)? *\r?\n": "a table drawn in "
    "text, as in Markdown" + _EXPORT,
    rb"(?:---\r?\n)?(?:\w+:\r?\n)?(?: *- [^\n]*\n(?: +[^-\n][^\n]*\n)*){2}": "a YAML list"
    + _EXPORT,
}


def family(format: str | None) -> str | None:
    """Formats of one family are saved with the same options, such as a separator."""
    return TEXT if format in DELIMITED and format != EXCEL else format


def named(given: str) -> str:
    """The format that a user means. One that we do not know may be the name of a Spark class."""
    name = _OTHER_NAMES.get(given.lower(), given.lower())
    return name if name in (*OURS, "delta", "jdbc", "table") else given


def by_name(file: str) -> str:
    """The name is without any ending of a compression."""
    return _BY_EXTENSION.get(file.rpartition(".")[2].lower(), TEXT)


def by_start(start: bytes) -> str:
    return next((name for sign, name in _BY_START.items() if re.match(sign, start, re.S)), TEXT)


def refuse_other_format(file: str, start: bytes) -> None:
    """Refuse a file that was to be read as text, if its first bytes show another tool's format."""
    start = start[: 1 << 12].removeprefix(b"\xef\xbb\xbf")
    for sign, what in _NOT_TEXT.items():
        if re.match(sign, start, re.S):
            raise DataError(f"{file} is {what}.")
