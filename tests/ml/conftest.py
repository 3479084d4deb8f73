import random

import pytest


@pytest.fixture(scope="session")
def shop(spark):
    rng = random.Random(1)
    shares = {f"item{index}": 0.7 / (1 + index / 3) for index in range(14)}
    rows = [
        (row, [item for item, share in shares.items() if rng.random() < share])
        for row in range(200)
    ]
    return spark.createDataFrame([*rows, (200, None), (201, [])], "id long, items array<string>")
