"""The cells of a workbook that have no value: errors, and formulas that were never calculated.

Calamine gives them as empty cells, so they are looked up in the XML of an .xlsx file.
"""

import io
import re
import zipfile
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.hints import mended_by

UNCALCULATED = "#UNCALCULATED"
_ERRORS = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", UNCALCULATED]
_CELL = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<attributes>[^>/]*)>'
    rb"(?P<formula><f\b[^>]*/>|<f\b[^>]*>[^<]*</f>)?(?:<v>(?P<value>[^<]*)</v>|<v ?/>)?</c>"
)


def error_cells(content: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """By row and column from 0, what each such cell shows, as #N/A."""
    xml = _sheet_xml(content, sheet)
    if b't="e"' not in xml and b"<f" not in xml:
        return {}
    found = {}
    for cell in _CELL.finditer(xml):
        is_error, is_text = (kind in cell["attributes"] for kind in (b't="e"', b't="str"'))
        if is_error or (cell["formula"] and not cell["value"] and not is_text):
            shown = (cell["value"] or b"").decode()
            place = int(cell["row"]) - 1, _column_number(cell["column"])
            found[place] = shown if shown in _ERRORS else "#VALUE!" if shown else UNCALCULATED
    return found


def refuse_error_cells(rows: pa.Table, file: str, missing: tuple[str, ...]) -> None:
    errors = pa.array([text for text in _ERRORS if text not in missing], pa.string())
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        values = cells.plain(pc.list_flatten(column) if cells.is_list(column.type) else column)
        shown = cells.first_where(values, pc.is_in(values, errors))
        if shown == UNCALCULATED:
            raise DataError(
                f"{file} has formulas in {name!r} that were never calculated. Open it in a "
                "spreadsheet program, and save it."
            )
        if shown is not None:
            error = DataError(
                f"{file} has the error {shown} in {name!r}. Mend those cells or, to take them for "
                f"empty, set `missing` to '{shown}'."
            )
            raise mended_by(error, missing=(shown,))


def _sheet_xml(content: bytes, sheet: str) -> bytes:
    """Empty for another kind of workbook."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            ids = {one.get("name"): one.attrib.values() for one in sheets}[sheet]
            parts = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
            (target,) = (part.attrib["Target"] for part in parts if part.get("Id") in ids)
            return book.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (zipfile.BadZipFile, KeyError):
        return b""


def _column_number(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
