"""Mining the rows of (items, segment, weight) that the oracle takes."""

import pyarrow as pa

import fpdist


def mine(rows, **options):
    items, stores, weights = zip(*rows, strict=True) if rows else ([], [], [])
    table = pa.table(
        {
            "items": pa.array(items, pa.list_(pa.int64())),
            "store": pa.array(stores, pa.string()),
            "times": pa.array(weights, pa.int64()),
        }
    )
    segments = ["store"] if any(stores) else []
    return fpdist.mine(
        table, segment_cols=segments, weight_col="times", measures=["counts"], **options
    )
