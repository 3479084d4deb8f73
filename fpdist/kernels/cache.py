"""The folder in which compiled kernels are kept from run to run, one for each user of a machine."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
import platformdirs

_UNUSED_SECONDS = 14 * 24 * 3600
_KERNELS = Path(__file__).parent


def copy_name(source: Path) -> str:
    """The copies lie in one folder, so one from a subfolder has that in its name."""
    return source.name if source.parent == _KERNELS else f"{source.parent.name}_{source.name}"


@cache
def cache_folder() -> Path | None:
    """A private, writable folder with a copy of the kernels' sources, if there can be one.

    Numba keys its cache by the source's path, which spark-submit --archives changes for every
    application. The copy's path stays. Numba does not notice a change to a callee in another file,
    so the folder's name covers all the sources. Its cache files are pickles, so a folder that
    others can write to will not do.
    """
    sources = {copy_name(file): file.read_bytes() for file in sorted(_KERNELS.rglob("*.py"))}
    if not sources:  # imported from a zip file
        return None
    version = hashlib.sha256(b"".join([numba.__version__.encode(), *sources.values()])).hexdigest()
    user = os.getuid() if hasattr(os, "getuid") else 0
    for home in _homes():
        folder = Path(home, f"fpdist-kernels-{user}-{version[:16]}").absolute()
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.lstat().st_uid == user and os.access(folder, os.W_OK):
                _fill(folder, sources)
                _remove_unused(folder.parent.glob(f"fpdist-kernels-{user}-*"), user)
                return folder
    return None


def _homes() -> Iterator[str]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield chosen
    with suppress(RuntimeError):  # a container's user may have no home
        if os.path.isabs(usual := platformdirs.user_cache_dir("fpdist")):
            yield usual
    with suppress(OSError):
        yield tempfile.gettempdir()


def _fill(folder: Path, sources: dict[str, bytes]) -> None:
    os.utime(folder)  # it is in use
    for name, content in sources.items():
        if not (folder / name).exists():
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
                copy.write(content)
            os.replace(copy.name, folder / name)  # other workers are doing the same


def _remove_unused(folders: Iterator[Path], user: int) -> None:
    for folder in folders:
        with suppress(OSError):
            status = folder.lstat()
            if status.st_uid == user and status.st_mtime < time.time() - _UNUSED_SECONDS:
                shutil.rmtree(folder)
