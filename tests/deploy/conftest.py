import os
import secrets
from pathlib import Path

import pytest

from tests.cli.conftest import on_spark  # noqa: F401


class Servers:
    """What scripts/servers has started, as an ordinary user of HDFS finds it."""

    def __init__(self, spark):
        self.spark = spark
        self.folder = Path(os.environ["FPDIST_SERVERS_DIR"])
        self.port = int(os.environ["FPDIST_SERVERS_PORT"])
        self._hadoop = spark._jvm.org.apache.hadoop.fs
        self._conf = spark._jsc.hadoopConfiguration()

    def new_folder(self, store):
        root = {"hdfs": "hdfs:///user/analyst", "s3a": "s3a://shop"}[store]
        return f"{root}/test-{secrets.token_hex(4)}"

    def copy(self, source, target):
        """A file or a folder. A `Path` is on the local disk."""
        self._hadoop.FileUtil.copy(*self._at(source), *self._at(target), False, self._conf)
        return target

    def list(self, folder):
        """The names that hold a file: SeaweedFS takes its time to forget an empty folder."""
        system, path = self._at(folder)
        files, names = system.listFiles(path, True), set()
        while files.hasNext():
            inner = files.next().getPath().toUri().getPath().removeprefix(path.toUri().getPath())
            names.add(inner.split("/")[1])
        return sorted(names)

    def _at(self, place):
        path = self._hadoop.Path(f"file:{place}" if isinstance(place, Path) else place)
        system = path.getFileSystem(self._conf)
        return system.getRawFileSystem() if isinstance(place, Path) else system, path


@pytest.fixture(scope="session")
def servers(request):
    if "FPDIST_SERVERS_DIR" not in os.environ:
        pytest.skip("these need the servers: run .ci/run servers")
    return Servers(request.getfixturevalue("spark"))
