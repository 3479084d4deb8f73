"""Publishing a folder, so that readers find a whole result and a failed run loses nothing.

Each run has a hidden workspace beside the destination, named after the time it began:

    .NAME.fpdist-TIME/owner   there as long as no other run has taken the workspace away
    .NAME.fpdist-TIME/new     the result being written
    .NAME.fpdist-TIME/old     the result being replaced, between the two renames of the swap

There are no locks to wait for. A run whose result is whole first renames the workspaces of all
earlier runs, dead or alive, so that none of them can touch the destination again.
"""

import json
import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from fpdist.engine.files import Files, LocalFiles
from fpdist.errors import FpdistError, UsageError
from fpdist.model.manifest import MANIFEST

__all__ = ["Destination", "Files", "LocalFiles", "publishing"]

OVERTAKEN = "-overtaken"


@contextmanager
def publishing(
    files: Files,
    path: str,
    *,
    overwrite: bool,
    protect: Iterable[str] = (),
    manifest: str = MANIFEST,
) -> Iterator[str]:
    """Yield a path that does not exist yet; what the body writes there becomes `path`.

    A folder is replaced only if it is empty or has our `manifest`, and holds nothing in `protect`.
    """
    destination = Destination(files, path, overwrite, manifest)
    destination.undo_interrupted_swap()
    destination.check()
    destination.check_holds_none(protect)

    workspace = f"{destination.prefix}{time.time_ns():020}-{secrets.token_hex(4)}"
    files.write_bytes(f"{workspace}/owner", b"")
    try:
        yield f"{workspace}/new"
        destination.swap_in(workspace)
    except BaseException as error:
        overtaken = False
        with suppress(OSError):  # what cannot be tidied now, the next run tidies
            overtaken = not files.exists(f"{workspace}/owner")
            old = f"{workspace}/old"
            if not files.exists(old) or files.rename(old, destination.path):
                destination.remove(workspace)
        if overtaken and isinstance(error, Exception):
            raise _overtaken(path) from None
        raise
    for finished in destination.workspaces():
        if finished <= workspace:
            with suppress(OSError):
                destination.remove(finished)


class Destination:
    """The folder to publish, and the workspaces beside it."""

    def __init__(self, files: Files, path: str, overwrite: bool, manifest: str = MANIFEST) -> None:
        self.files, self.overwrite, self.manifest = files, overwrite, manifest
        self.given, self.path = path, files.resolve(path)
        self.parent, _, name = self.path.rpartition("/")
        self.prefix = f"{self.parent}/.{name}.fpdist-"

    def workspaces(self) -> list[str]:
        """Oldest first."""
        pattern = re.compile(rf"{re.escape(self.prefix)}\d{{20}}-[0-9a-f]{{8}}({OVERTAKEN})?")
        beside = (f"{self.parent}/{name}" for name in self.files.list(f"{self.parent}/"))
        return list(filter(pattern.fullmatch, beside))

    def undo_interrupted_swap(self) -> None:
        """Put back a result that was moved aside. If that run is still alive, it swaps again."""
        for workspace in reversed(self.workspaces()):
            with suppress(FileNotFoundError):  # its run has just finished
                if {"new", "old"} <= set(self.files.list(workspace)):
                    self.files.rename(f"{workspace}/old", self.path)

    def check(self) -> None:
        if not self.files.exists(self.path):
            return
        if not self._replaceable():
            raise UsageError(
                f"{self.given} exists and is not a result of this kind: it has no {self.manifest} "
                "from fpdist. It is never replaced, so choose another folder."
            )
        if not self.overwrite:
            raise UsageError(
                f"{self.given} already exists. Choose another folder, or replace it with "
                "`overwrite`."
            )

    def check_holds_none(self, inputs: Iterable[str]) -> None:
        if not self.files.exists(self.path):
            return
        for path in inputs:
            try:
                resolved = self.files.resolve(path)
            except OSError:  # not a path, such as a database's URL
                continue
            if f"{resolved}/".startswith(f"{self.path}/"):
                raise UsageError(
                    f"{self.given} holds the input {path}, which replacing it would delete. "
                    "Choose another folder."
                )

    def swap_in(self, workspace: str) -> None:
        new, old = f"{workspace}/new", f"{workspace}/old"
        # Without its owner file, the workspace was taken away and partly made again by a writer.
        if not self.files.exists(f"{workspace}/owner"):
            raise _overtaken(self.given)
        if not self.files.exists(f"{new}/{self.manifest}"):
            raise FpdistError(f"The new result has no {self.manifest}, so it was not published.")
        self.check()
        for other in self.workspaces():
            if other < workspace and not other.endswith(OVERTAKEN):
                with suppress(FileNotFoundError):
                    self.files.rename(other, other + OVERTAKEN)
        while not self.files.rename(new, self.path):
            self.check()
            self.files.delete(old)
            self.files.rename(self.path, old)

    def remove(self, workspace: str) -> None:
        # With `new` gone first, a half-deleted `old` is never taken for an interrupted swap.
        self.files.delete(f"{workspace}/new")
        self.files.delete(workspace)

    def _replaceable(self) -> bool:
        if not self.files.is_folder(self.path):
            return False
        names = self.files.list(self.path)
        if self.manifest not in names:
            return not names
        try:  # other programs write files of this name too
            content = json.loads(self.files.read_bytes(f"{self.path}/{self.manifest}"))
        except ValueError:
            return False
        return isinstance(content, dict) and "fpdist_version" in content


def _overtaken(path: str) -> FpdistError:
    return FpdistError(
        f"A run that started later has taken over {path}, so this run's result was dropped."
    )
