"""Shoppers with habits of their own, and no link between items but those that are planted."""

import numpy as np
import pyarrow as pa

ITEMS, FAVOURITES = 300, 8
PLANTED = (ITEMS, ITEMS + 1)


def shoppers(seed, customers=600, planted=0.0):
    """The columns items and shopper. Shopper 0 has a tenth of the baskets.

    A fifth of the baskets have the first PLANTED item, and the share `planted` of them the second.
    """
    rng = np.random.default_rng(seed)
    visits = np.ceil(rng.lognormal(rng.uniform(1, 2.5), rng.uniform(0.3, 1.3), customers))
    visits[0] = visits[1:].sum() // 9
    shopper = np.repeat(np.arange(customers), visits.astype(int))
    popularity = 1 / np.arange(3, ITEMS + 3) ** 0.8
    popularity /= popularity.sum()
    favourites = rng.choice(ITEMS, (customers, FAVOURITES), p=popularity)
    loyalty = rng.uniform(0.1, 0.9, (customers, FAVOURITES))

    cells = np.zeros((len(shopper), ITEMS + 2), bool)
    rows, which = np.nonzero(rng.random((len(shopper), FAVOURITES)) < loyalty[shopper])
    cells[rows, favourites[shopper[rows], which]] = True
    rows = np.repeat(np.arange(len(shopper)), rng.poisson(2, len(shopper)))
    cells[rows, rng.choice(ITEMS, len(rows), p=popularity)] = True
    if planted:
        cells[:, ITEMS] = rng.random(len(shopper)) < 0.2
        cells[:, ITEMS + 1] = rng.random(len(shopper)) < np.where(cells[:, ITEMS], planted, 0.05)
    offsets = np.append(0, np.cumsum(cells.sum(axis=1))).astype(np.int32)
    items = pa.ListArray.from_arrays(offsets, np.nonzero(cells)[1])
    return pa.table({"items": items, "shopper": shopper})


def split(table, share, seed, column="shopper"):
    """The rows of most customers, and those of a random `share` of them."""
    _, customer = np.unique(table[column].to_numpy(), return_inverse=True)
    customers = customer.max() + 1
    is_chosen = (np.random.default_rng(seed).permutation(customers) < share * customers)[customer]
    return table.filter(~is_chosen), table.filter(is_chosen)
