"""From a file's bytes to whole lines of UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.formats import EXCEL, refuse_other_format
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.storage import Piece, Storage
from fpdist.inputs.sources.text.workbook import sheet_as_csv

HEAD_LINES = 100
_HEAD_BYTES = 1 << 15
LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)")
_ENCODING_ADVICE = (
    "Give `encoding`. Excel writes utf-16 for Unicode text. For CSV it writes that of its "
    "language: windows-1252 (Western Europe, the Americas), windows-1250 (Central Europe), "
    "windows-1251 (Cyrillic), gbk or big5 (Chinese), cp932 (Japanese) or cp949 (Korean)."
)


@dataclass(frozen=True)
class Head:
    """A file's first lines, the skipped ones included."""

    file: str
    lines: list[str]
    is_whole: bool
    """Whether they are all of its lines."""


@dataclass(frozen=True)
class Decoder:
    recipe: Recipe
    is_workbook: bool
    encoding: str
    codec: str

    @classmethod
    def of(cls, recipe: Recipe, format: str) -> "Decoder":
        encoding = recipe.encoding or recipe.option("encoding", "charset") or "utf-8"
        try:
            "".encode(encoding)  # also fails for codecs that are not for text
        except LookupError:
            raise UsageError(
                f"`encoding` is {encoding!r}, which is not a known encoding, such as windows-1252 "
                "or utf-16."
            ) from None
        codec = codecs.lookup(encoding).name.removesuffix("-sig")
        return cls(recipe, format == EXCEL, encoding, codec)

    @property
    def skip_rows(self) -> int:
        return self.recipe.skip_rows or 0

    @property
    def is_splittable(self) -> bool:
        """Whether lines can be found by their bytes, from anywhere in a file."""
        return not self.is_workbook and "\n".encode(self.codec) == b"\n"

    def head(self, storage: Storage, file: str, size: int = _HEAD_BYTES) -> Head:
        """At least HEAD_LINES lines below the skipped ones, if the file has them."""
        start = storage.start(file, None if self.is_workbook else size)
        is_whole = self.is_workbook or len(start) < size
        if self.is_workbook:
            start = self._sheet(file, start)
            is_whole = len(start) < size
        else:
            refuse_other_format(file, start)
            if start.startswith(codecs.BOM_UTF8) and self.codec != "utf-8":
                raise DataError(f"{file} is marked as UTF-8. Leave `encoding` out.")
        decoder = codecs.getincrementaldecoder("utf-8" if self.is_workbook else self.codec)()
        text = self._decode(decoder, file, start[:size], is_whole).replace("\ufeff", "")
        if text.count("\0") * 8 > len(text):
            raise self._not_text(file, " (it is full of zero bytes)")
        lines = re.split(r"\r\n|\r|\n", text)
        if not (is_whole and lines[-1]):
            lines.pop()
        rows = [line for line in lines[self.skip_rows :] if line[:1] not in ("", "@")]
        if is_whole or len(rows) >= HEAD_LINES:  # SPMF's lines with an @ all stand above its rows
            return Head(file, lines, is_whole)
        return self.head(storage, file, 4 * size)

    def chunks(self, piece: Piece) -> Iterator[bytes]:
        """The piece as chunks of whole lines in UTF-8, without the skipped ones."""
        chunks = piece.chunks
        if self.is_workbook:
            chunks = [self._sheet(piece.file, b"".join(chunks))]
        elif self.codec != "utf-8":
            chunks = self._transcoded(piece)
        skip = self.skip_rows if piece.is_start else 0
        for chunk in _whole_lines(chunks):
            if np.frombuffer(chunk, np.int8).min() < 0:  # not ASCII
                self._validate(piece.file, chunk)
                chunk = chunk.replace(codecs.BOM_UTF8, b"")
            position = 0
            while skip and (line := LINE.match(chunk, position)):
                position, skip = line.end(), skip - 1
            if position < len(chunk):
                yield chunk[position:]

    def _sheet(self, file: str, content: bytes) -> bytes:
        return sheet_as_csv(file, content, self.recipe.sheet, self.recipe.decimal or ".")

    def _transcoded(self, piece: Piece) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(self.codec)()
        for chunk in chain(filter(None, piece.chunks), [b""]):
            yield self._decode(decoder, piece.file, chunk, not chunk).encode()

    def _validate(self, file: str, chunk: bytes) -> None:
        try:
            _as_array(chunk).validate(full=True)
        except pa.ArrowInvalid:
            self._decode(codecs.getincrementaldecoder("utf-8")(), file, chunk, True)

    def _decode(
        self, decoder: codecs.IncrementalDecoder, file: str, data: bytes, final: bool
    ) -> str:
        try:
            return decoder.decode(data, final)
        except UnicodeDecodeError as error:
            start = error.object.rfind(b"\n", 0, error.start) + 1
            line = error.object[start : start + 300].splitlines()[0].decode("utf-8", "replace")
            raise self._not_text(file, f", at the line {line!r}") from None
        except UnicodeError as error:
            raise self._not_text(file, f" ({error})") from None

    def _not_text(self, file: str, cause: str) -> DataError:
        return DataError(
            f"{file} is not valid {self.encoding} text{cause}. {_ENCODING_ADVICE} "
            "If it is not text, give `format`."
        )


def split_lines(chunk: bytes) -> pa.Array:
    """The lines of a chunk that are not empty."""
    lines = pc.split_pattern(_as_array(chunk.replace(b"\r", b"\n")), "\n").flatten()
    return lines.filter(pc.not_equal(pc.binary_length(lines), 0))


def join_lines(lines: pa.Array) -> bytes:
    """The reverse: a chunk, of text or binary lines."""
    one_list = pa.LargeListArray.from_arrays(
        [0, len(lines)], cells.whole(lines).cast(pa.large_binary())
    )
    joined: bytes = pc.binary_join(one_list, pa.scalar(b"\n", pa.large_binary()))[0].as_py()
    return joined + b"\n"


def _as_array(chunk: bytes) -> pa.Array:
    offsets = pa.py_buffer(np.array([0, len(chunk)], np.int32))
    return pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(chunk)])


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield rest + chunk[:end]
            rest = b""
        rest += chunk[end:]
    if rest:
        yield rest + b"\n"
