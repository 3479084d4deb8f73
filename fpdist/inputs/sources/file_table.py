"""What all tables that are made of files have in common."""

from collections.abc import Collection, Sequence

from fpdist.inputs.sources.listing import Listing
from fpdist.inputs.sources.merging import MergedColumns
from fpdist.inputs.sources.table import Table


class FileTable(Table):
    """The files' own columns come first, and then those that their folders give."""

    def __init__(
        self, listing: Listing, format: str, own: Sequence[str], merged: MergedColumns | None = None
    ) -> None:
        self._listing, self._merged_columns = listing, merged
        self._partitions = listing.partitions
        from_folders = self._partitions.values
        self.names = [*(name for name in own if name not in from_folders), *from_folders]
        self.files = list(map(listing.storage.uri, listing.paths))
        self.zone = listing.storage.zone
        self.details = {"format": format, **listing.details}

    def require(self, columns: Collection[str]) -> None:
        if self._merged_columns is not None:
            self._merged_columns.require(set(columns) - set(self._partitions.values))
