"""The few file operations that a result folder needs, and their form on the local disk."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Protocol


class Files(Protocol):
    """A file system. Paths are text, joined with a slash; a failure is an OSError."""

    def resolve(self, path: str) -> str:
        """The one absolute name of a path, which need not exist."""

    def exists(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def list(self, folder: str) -> list[str]:
        """The sorted names in a folder; none if it does not exist."""

    def read_bytes(self, path: str, limit: int | None = None) -> bytes:
        """A file's content, or at most its first `limit` bytes."""

    def write_bytes(self, path: str, content: bytes) -> None:
        """Write a file, and make the folders above it."""

    def rename(self, source: str, target: str) -> bool:
        """Move a file or folder. If the target exists, change nothing and return False."""

    def renames_atomically(self, folder: str) -> bool:
        """Whether this folder, which exists, would be renamed in one step and not file by file."""

    def delete(self, path: str) -> None:
        """Remove a file, or a folder with all that it holds, if it exists."""


class LocalFiles:
    def resolve(self, path: str) -> str:
        return Path(path).resolve().as_posix()

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def list(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder))
        except FileNotFoundError:
            return []

    def read_bytes(self, path: str, limit: int | None = None) -> bytes:
        with open(path, "rb") as file:
            return file.read(limit)

    def write_bytes(self, path: str, content: bytes) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)

    def rename(self, source: str, target: str) -> bool:
        if self.exists(target):
            return False
        try:
            os.rename(source, target)
        except OSError as error:
            if error.errno in (errno.EEXIST, errno.ENOTEMPTY):  # it has just appeared
                return False
            raise
        return True

    def renames_atomically(self, folder: str) -> bool:
        return True

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            if os.path.isdir(path):
                shutil.rmtree(path)
            else:
                os.remove(path)
