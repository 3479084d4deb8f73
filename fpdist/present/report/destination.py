"""Where a page may be written: never over a file that is not a page of ours."""

from collections.abc import Iterable

from fpdist.engine.files import Files
from fpdist.errors import UsageError
from fpdist.store.ownership import is_our_page


def check_destination(
    files: Files, path: str, inputs: Iterable[str] = (), option: str = "report"
) -> None:
    """Refuse a path that a page should not be written to. `option` is what gave the path."""
    if not path.lower().endswith((".html", ".htm")):  # a browser needs the suffix
        raise UsageError(f"`{option}` is {path}, but must be a file whose name ends in .html.")
    try:
        if not files.exists(path):
            return
        if files.is_folder(path):
            cause = "is a folder"
        elif files.resolve(path) in map(files.resolve, inputs):
            cause = "is the input"
        elif is_our_page(files, path) or not files.read_bytes(path, 1):  # empty, as from mktemp
            return
        else:
            cause = "is not a page that fpdist wrote"
    except OSError as error:
        raise cannot_write(path, option, error) from None
    raise UsageError(f"{path} {cause}, so it is not replaced. Give another `{option}`.")


def cannot_write(path: str, option: str, error: OSError) -> UsageError:
    return UsageError(f"Cannot write {path}: {error.strerror or error}. Give another `{option}`.")
