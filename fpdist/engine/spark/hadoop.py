"""Files on any file system that Spark can reach, through Hadoop's FileSystem.

PySpark has no public way to Hadoop's FileSystem, or to the JVM at all, so this module uses its
private `_jvm` and `_jsparkSession`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from fpdist.engine.files import LocalFiles
from fpdist.errors import UsageError

_LOCAL = LocalFiles()
_ERRORS: dict[str, type[OSError]] = {
    "FileNotFoundException": FileNotFoundError,
    "AccessControlException": PermissionError,
    "AccessDeniedException": PermissionError,
}
# Any other file system is taken for an object store, which is slower but safe on all.
_RENAME_ATOMICALLY = ("file", "hdfs", "webhdfs", "swebhdfs")
# The scheme and host of a path that `resolve` has given. Saving a result takes hundreds of file
# operations, and each call to the JVM that this spares adds up.
_REMOTE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*://[^/]+(?=/)")


class HadoopFiles:
    """The `Files` of a classic Spark session. A path without a scheme is on its default system.

    Where the JVM runs but no session does, as under spark-submit, its settings serve instead.
    """

    def __init__(self, spark: SparkSession | SparkConf) -> None:
        if not isinstance(spark, SparkSession | SparkConf):
            raise UsageError(
                "Spark Connect gives no access to the cluster's file system, which a result folder "
                "needs. Use a classic session, or write the DataFrames with their own writer."
            )
        jvm: Any = SparkContext._jvm
        self._jvm = jvm
        self._path = jvm.org.apache.hadoop.fs.Path
        self._systems: dict[str, Any] = {}
        if isinstance(spark, SparkSession):
            self._conf = spark._jsparkSession.sessionState().newHadoopConf()
        else:
            self._conf = jvm.org.apache.hadoop.conf.Configuration()
            for key, value in spark.getAll():
                if key.startswith("spark.hadoop."):
                    self._conf.set(key.removeprefix("spark.hadoop."), value)
        # Whatever fs.file.impl says: the usual one writes .crc files, which an editor would break.
        self._disk = jvm.org.apache.hadoop.fs.RawLocalFileSystem()
        self._disk.initialize(self._disk.getUri(), self._conf)

    def resolve(self, path: str) -> str:
        with self._at(path) as (system, location):
            if system.exists(location):
                location = system.resolvePath(location)  # through a viewfs mount
            local = _on_local_disk(location)
            return f"file:{_LOCAL.resolve(local)}" if local else str(location.toString())

    def local_path(self, path: str) -> str | None:
        """What Python calls this path, if it is on the local disk."""
        if re.match(r"file:/[^/]", path):  # as `resolve` gives it, so the JVM need not be asked
            return path.removeprefix("file:")
        if _REMOTE.match(path):
            return None
        with self._at(path) as (_, location):
            return _on_local_disk(location)

    def exists(self, path: str) -> bool:
        if local := self.local_path(path):
            return _LOCAL.exists(local)
        with self._at(path) as (system, location):
            return bool(system.exists(location))

    def configure(self, options: Mapping[str, str]) -> None:
        """Add a source's options, such as the credentials for its object store."""
        for key, value in options.items():
            self._conf.set(key, str(value))
        self._systems.clear()

    def is_folder(self, path: str) -> bool:
        if local := self.local_path(path):
            return _LOCAL.is_folder(local)
        with self._at(path) as (system, location):
            return bool(system.isDirectory(location))

    def list(self, folder: str) -> list[str]:
        if local := self.local_path(folder):  # saves several calls to the JVM for each name
            return _LOCAL.list(local)
        try:
            with self._at(folder) as (system, location):
                return sorted(status.getPath().getName() for status in system.listStatus(location))
        except FileNotFoundError:
            return []

    def qualified(self, path: str) -> str:
        """The path or glob with its scheme and host. Unlike `resolve`, it follows no link."""
        with self._at(path) as (system, location):
            return str(system.makeQualified(location).toString())

    def status(self, path: str) -> tuple[bool, int] | None:
        """Whether it is a folder, and its size. None if nothing is there."""
        with suppress(FileNotFoundError), self._at(path) as (system, location):
            found = system.getFileStatus(location)
            return found.isDirectory(), found.getLen()
        return None

    def statuses(self, folder: str) -> dict[str, tuple[bool, int]]:
        """The status of each name in a folder."""
        with self._at(folder) as (system, location):
            found = system.listStatus(location)
            return {one.getPath().getName(): (one.isDirectory(), one.getLen()) for one in found}

    def read_range(self, path: str, start: int, size: int) -> bytes:
        with self._at(path) as (system, location), closing(system.open(location)) as stream:
            stream.seek(start)
            return bytes(stream.readNBytes(size))

    def read_bytes(self, path: str, limit: int | None = None) -> bytes:
        if local := self.local_path(path):
            return _LOCAL.read_bytes(local, limit)
        with self._at(path) as (system, location), closing(system.open(location)) as stream:
            return bytes(stream.readAllBytes() if limit is None else stream.readNBytes(limit))

    def write_bytes(self, path: str, content: bytes) -> None:
        if local := self.local_path(path):  # Hadoop starts a process to set each file's mode
            _LOCAL.write_bytes(local, content)
        else:
            self.concatenate(path, content, [])

    def rename(self, source: str, target: str) -> bool:
        # Where a local rename fails, Hadoop copies and deletes instead, which is not atomic.
        if (here := self.local_path(source)) and (there := self.local_path(target)):
            return _LOCAL.rename(here, there)
        name = source.rpartition("/")[2]
        holds_namesake = self._holds(source, name)
        if self.exists(target):
            return False
        self.move(source, target)
        # Hadoop moves the source into a target folder that has appeared since the check.
        if not holds_namesake and self._holds(target, name):
            self.move(f"{target}/{name}", source)
            return False
        return True

    def move(self, source: str, target: str) -> None:
        """`rename` without its checks, for a target that cannot exist."""
        with self._at(source) as (system, location):
            if not system.rename(location, system.makeQualified(self._path(target))):
                kind = OSError if system.exists(location) else FileNotFoundError
                raise kind(f"{source} could not be renamed to {target}")

    def make_folder(self, path: str) -> None:
        with self._at(path) as (system, location):
            system.mkdirs(location)

    def renames_atomically(self, folder: str) -> bool:
        return self.resolve(folder).partition(":")[0] in _RENAME_ATOMICALLY

    def delete(self, path: str) -> None:
        with self._at(path) as (system, location):
            system.delete(location, True)

    def concatenate(self, path: str, head: bytes, parts: Iterable[str]) -> None:
        """Write one file of `head` and the parts, which stream through without being held."""
        with self._at(path) as (system, location), closing(system.create(location)) as whole:
            whole.write(bytearray(head))
            for part in parts:
                with closing(system.open(self._path(part))) as stream:
                    stream.transferTo(whole)

    def _holds(self, path: str, name: str) -> bool:
        # HDFS denies all but its superuser a look below a file.
        return self.is_folder(path) and self.exists(f"{path}/{name}")

    @contextmanager
    def _at(self, path: str) -> Iterator[tuple[Any, Any]]:
        """The path's file system and full Hadoop name. Java's errors come out as OSError."""
        try:
            location, remote = self._path(path), _REMOTE.match(path)
            if remote and remote[0] in self._systems:
                yield self._systems[remote[0]], location
                return
            system = location.getFileSystem(self._conf)
            if remote:
                self._systems[remote[0]] = system
            location = system.makeQualified(location)
            yield self._disk if _on_local_disk(location) else system, location
        except Py4JJavaError as error:
            cause = error.java_exception
            kind = _ERRORS.get(cause.getClass().getSimpleName(), OSError)
            message = str(cause.getMessage()).partition("\n\tat ")[0]  # a server's stack trace
            raise kind(f"{path}: {message}") from None


def _on_local_disk(location: Any) -> str | None:
    uri = location.toUri()
    return uri.getPath() if uri.getScheme() == "file" else None
