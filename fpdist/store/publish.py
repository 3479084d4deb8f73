"""Publishing a folder, so that readers find a whole result and a failed run loses nothing.

Each run has a hidden workspace beside the destination, named after the time it began:

    .NAME.fpdist-TIME/owner   there as long as no other run has taken the workspace away
    .NAME.fpdist-TIME/new     the result being written
    .NAME.fpdist-TIME/old     the result being replaced, during the swap

Where a folder is renamed in one step, the swap is two renames. There are no locks to wait for: a
run whose result is whole first renames the workspaces of all earlier runs, dead or alive, so that
none of them can touch the destination again.

An object store renames file by file. There a manifest leaves its folder first and enters the
destination last. In between, the file NAME/_swapping names the workspace, in which either `new` or
`old` is whole.
"""

import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from fpdist.engine.files import Files
from fpdist.errors import FpdistError, UsageError
from fpdist.store.kinds import MINING, Kind
from fpdist.store.ownership import POINTER, foreign_files, holds_a_file, is_our_manifest

OVERTAKEN = "-overtaken"


def published(files: Files, path: str, kind: Kind = MINING) -> str:
    """Where the whole result of `path` is now: `path`, unless a swap is under way or was killed."""
    with suppress(OSError):  # the reader says what is wrong with `path`
        if not files.exists(f"{path}/{kind.manifest}"):
            return Destination(files, path, False, kind).set_aside() or path
    return path


@contextmanager
def publishing(
    files: Files,
    path: str,
    *,
    overwrite: bool,
    protect: Iterable[str] = (),
    kind: Kind = MINING,
) -> Iterator[str]:
    """Yield a path that does not exist yet; what the body writes there becomes `path`.

    A folder is replaced only if all that it holds is ours, and none of it is in `protect`.
    """
    destination = Destination(files, path, overwrite, kind)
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
            destination.abandon(workspace)
        if overtaken and isinstance(error, Exception):
            raise _overtaken(path) from None
        raise
    for finished in destination.workspaces():
        if finished <= workspace:
            with suppress(OSError):
                destination.remove(finished)


class Destination:
    """The folder to publish, and the workspaces beside it."""

    def __init__(self, files: Files, path: str, overwrite: bool, kind: Kind = MINING) -> None:
        self.files, self.overwrite = files, overwrite
        self.kind, self.manifest = kind, kind.manifest
        self.given, self.path = path, files.resolve(path)
        self.parent, _, name = self.path.rpartition("/")
        self.prefix = f"{self.parent}/.{name}.fpdist-"
        self.pointer = f"{self.path}/{POINTER}"

    def workspaces(self) -> list[str]:
        """Oldest first."""
        pattern = re.compile(rf"{re.escape(self.prefix)}\d{{20}}-[0-9a-f]{{8}}({OVERTAKEN})?")
        beside = (f"{self.parent}/{name}" for name in self.files.list(f"{self.parent}/"))
        return list(filter(pattern.fullmatch, beside))

    def set_aside(self) -> str | None:
        """The folder in a workspace that holds the result for the time of a swap."""
        if self.files.exists(self.path):
            return self._pointed_to()
        return next(self._between_renames(), None)

    def undo_interrupted_swap(self) -> None:
        """Put back a result that was moved aside. If that run is still alive, it swaps again."""
        for old in self._between_renames():
            with suppress(FileNotFoundError):  # its run has just finished
                self.files.rename(old, self.path)

    def check(self) -> None:
        """Refuse a path that holds anything but a result of this kind that may be replaced."""
        files, path = self.files, self.path
        if not files.exists(path):
            return
        names = files.list(path) if files.is_folder(path) else None
        if names is None or not self._is_ours(names):
            raise UsageError(
                f"{self.given} exists and is not a result of this kind: it has no {self.manifest} "
                "from fpdist. It is never replaced, so choose another folder."
            )
        killed_first_write = POINTER in names and not (self.manifest in names or self._pointed_to())
        if not (self.overwrite or killed_first_write):
            raise UsageError(
                f"{self.given} already exists. Choose another folder, or replace it with "
                "`overwrite`."
            )
        if foreign := next(foreign_files(files, path, self.kind), None):
            raise UsageError(
                f"{self.given} holds {foreign}, which fpdist did not write and which replacing the "
                "result would delete. Move it elsewhere, or choose another folder."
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
        self._check_owner(workspace)
        if not self.files.exists(f"{workspace}/new/{self.manifest}"):
            raise FpdistError(f"The new result has no {self.manifest}, so it was not published.")
        self.check()
        earlier = [w for w in self.workspaces() if w < workspace and not w.endswith(OVERTAKEN)]
        if self.files.renames_atomically(workspace):
            self._swap_folders(workspace, earlier)
        else:
            self._swap_files(workspace, earlier)

    def abandon(self, workspace: str) -> None:
        """Remove a failed run's workspace, unless it holds the only whole result."""
        old = f"{workspace}/old"
        if not self.files.exists(old) or (
            self.files.renames_atomically(old) and self.files.rename(old, self.path)
        ):
            self.remove(workspace)

    def remove(self, workspace: str) -> None:
        # With `new` gone first, a half-deleted `old` is never taken for an interrupted swap.
        self.files.delete(f"{workspace}/new")
        self.files.delete(workspace)

    def _swap_folders(self, workspace: str, earlier: list[str]) -> None:
        """Take the `earlier` runs' workspaces away, then move the old result out and the new in."""
        new, old = f"{workspace}/new", f"{workspace}/old"
        for other in earlier:
            with suppress(FileNotFoundError):
                self.files.rename(other, other + OVERTAKEN)
        while not self.files.rename(new, self.path):
            self.check()
            self.files.delete(old)
            self.files.rename(self.path, old)

    def _swap_files(self, workspace: str, earlier: list[str]) -> None:
        """The same on an object store, where a folder with a manifest must always be whole."""
        files, new, old = self.files, f"{workspace}/new", f"{workspace}/old"

        def entries(folder: str) -> list[str]:
            names = (name for name in files.list(folder) if name != POINTER)
            return [name for name in names if holds_a_file(files, f"{folder}/{name}")]

        def move(names: Iterable[str], source: str, target: str) -> None:
            for name in names:
                self._check_owner(workspace)
                if not files.rename(f"{source}/{name}", f"{target}/{name}"):
                    raise FpdistError(f"Another program is writing {self.given} at the same time.")

        for other in earlier:
            files.delete(f"{other}/owner")
        if files.exists(f"{self.path}/{self.manifest}"):
            files.write_bytes(f"{old}/{POINTER}", b"")  # this makes the folder
            files.write_bytes(self.pointer, workspace.removeprefix(self.prefix).encode())
            move([self.manifest], self.path, old)
            move(entries(self.path), self.path, old)
        elif not self._pointed_to():
            files.write_bytes(self.pointer, b"")
        for name in set(files.list(self.path)) - {POINTER}:  # what a killed swap left
            self._check_owner(workspace)
            files.delete(f"{self.path}/{name}")
        move([self.manifest], new, workspace)
        move(entries(new), new, self.path)
        move([self.manifest], workspace, self.path)
        files.delete(self.pointer)

    def _between_renames(self) -> Iterator[str]:
        """The results that a swap of folders has moved aside and not replaced, newest first."""
        for workspace in reversed(self.workspaces()):
            both = {"new", "old"} <= set(self.files.list(workspace))
            if both and self.files.renames_atomically(workspace):
                yield f"{workspace}/old"

    def _pointed_to(self) -> str | None:
        """The whole result in the workspace that the pointer names."""
        workspace = self._swapping_workspace()
        folders = [f"{workspace}/new", f"{workspace}/old"] if workspace else []
        return next((f for f in folders if self.files.exists(f"{f}/{self.manifest}")), None)

    def _swapping_workspace(self) -> str | None:
        try:
            workspace = self.prefix + self.files.read_bytes(self.pointer).decode(errors="replace")
        except FileNotFoundError:
            return None
        return workspace if workspace in self.workspaces() else None

    def _is_ours(self, names: list[str]) -> bool:
        """Whether a folder with these entries is empty, a result, or one in the midst of a swap."""
        if self.manifest in names:
            return is_our_manifest(self.files, f"{self.path}/{self.manifest}")
        if POINTER in names and self._swapping_workspace():
            return self._pointed_to() is not None
        return not names or POINTER in names  # a pointer to no workspace marks a first write

    def _check_owner(self, workspace: str) -> None:
        # Without its owner file, the workspace was taken away, even if a writer has made it again.
        if not self.files.exists(f"{workspace}/owner"):
            raise _overtaken(self.given)


def _overtaken(path: str) -> FpdistError:
    return FpdistError(
        f"A run that started later has taken over {path}, so this run's result was dropped."
    )
