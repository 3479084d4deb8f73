"""Reading options as Python's keywords, which are named like the command's options."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from fpdist.inputs.baskets import Baskets
from fpdist.inputs.layout import Layout, Parts
from fpdist.inputs.options import Source
from fpdist.inputs.reader import Like, from_memory, read_baskets

_PLURAL = {
    name: f"{name}s" for name in ("basket_col", "basket_field", "ignore_col", "column", "option")
}


def split_keywords(path: str, keywords: Mapping[str, Any]) -> tuple[Source, Layout, dict[str, Any]]:
    """The source, the layout, and the keywords that belong to neither."""
    rest = {_PLURAL.get(name, name): value for name, value in keywords.items()}

    def taken(kind: Any) -> dict[str, Any]:
        names = [field.name for field in fields(kind) if field.name != "path"]
        return {name: value for name in names if (value := rest.pop(name, None)) is not None}

    return Source(path, **taken(Source)), Layout(**taken(Layout)), rest


def read_any(
    data: Any, keywords: Mapping[str, Any], like: Like = None, **columns: Any
) -> tuple[Baskets, dict[str, Any]]:
    """The baskets at a path or in memory, and the keywords that are not about reading."""
    is_path = isinstance(data, str | os.PathLike)
    source, layout, rest = split_keywords(os.fspath(data) if is_path else "", keywords)
    parts = Parts(layout, **columns)
    if is_path:
        return read_baskets(source, parts, like), rest
    return from_memory(data, parts, like, source), rest
