"""A manifest: the JSON file that makes a folder a result, and says what the result is."""

import base64
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from typing import Any

import pyarrow as pa

from fpdist.engine.folder import Folder
from fpdist.errors import DataError, FpdistError
from fpdist.store.kinds import KINDS, MINING, Kind
from fpdist.store.publish import published
from fpdist.version import __version__

FORMAT_VERSION = 2
_SIGNS_OF_DAMAGE = pa.ArrowException, OSError, LookupError, ValueError, TypeError, AttributeError


def current(folder: Folder, kind: Kind = MINING) -> Folder:
    """Where the whole result is now, even if it is being replaced."""
    return folder.at(published(folder.files, folder.path, kind))


def kind_in(folder: Folder) -> Kind | None:
    """The kind of result that a folder holds, if it holds one."""
    return next((kind for kind in KINDS if current(folder, kind).list(kind.manifest)), None)


def write_manifest(folder: Folder, kind: Kind, record: Mapping[str, Any]) -> None:
    """Store the record, with the versions that wrote it and a checksum."""
    versions = {"format_version": FORMAT_VERSION, "fpdist_version": __version__}
    content = json.loads(json.dumps({**record, **versions}, default=str))
    # Parameters are covered one by one, so that a later release may add some.
    keys = [key for key in content if key != "parameters"]
    keys += [f"parameters.{name}" for name in content.get("parameters", ())]
    covered = " ".join(keys)
    content["checksum"] = {"crc32": _checksum(content, covered), "of": covered}
    folder.write_text(kind.manifest, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_manifest(folder: Folder, kind: Kind) -> dict[str, Any] | None:
    """The record, if it is as it was written. None if the folder has no manifest of this kind."""
    # Spark Connect writes a file as a folder of parts.
    text = b"".join(folder.read(name) or b"" for name in folder.list(kind.manifest))
    if not text:
        return None
    with reading(folder.path, kind.manifest):
        content: dict[str, Any] = json.loads(text)
        version = content.get("format_version", 1)
        if version > FORMAT_VERSION:
            raise DataError(
                f"The result in {folder.path} has format version {version}, and this fpdist reads "
                f"up to version {FORMAT_VERSION}. Upgrade fpdist."
            )
        if version != 1 or "checksum" in content:  # version 1 had none
            checksum = content["checksum"]
            if _checksum(content, checksum["of"]) != checksum["crc32"]:
                raise ValueError("it has changed since it was written")
    return content


def _checksum(content: dict[str, Any], covered: str) -> int:
    """Of the values at the dotted keys that the writer names, so a reader need not know them."""
    values = [reduce(getitem, key.split("."), content) for key in covered.split(" ")]
    return zlib.crc32(json.dumps(values, sort_keys=True).encode())


def schema_as_text(schema: pa.Schema) -> str:
    """For a manifest, since Parquet cannot tell all types apart: a duration from an integer."""
    return base64.b64encode(schema.serialize()).decode()


def schema_from_text(text: str) -> pa.Schema:
    return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(text)))


@contextmanager
def reading(path: str, part: str) -> Iterator[None]:
    """Whatever Arrow, NumPy or JSON makes of a part that is not as we wrote it is damage."""
    try:
        yield
    except FpdistError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        cause = f"it lacks {error}" if type(error) is KeyError else str(error).strip()
        raise damaged(path, f"{part} cannot be read ({cause[:200]})") from None


def damaged(folder: str, cause: str) -> DataError:
    return DataError(
        f"The result in {folder} is damaged: {cause}. If it has just been replaced, load it again. "
        "If not, restore it or mine again."
    )


def not_a_result(folder: str) -> DataError:
    return DataError(
        f"{folder} is not an fpdist result of itemsets and rules: it has no {MINING.manifest}. "
        "Give the folder that a finished run of fpdist mine wrote."
    )
