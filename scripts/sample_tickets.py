"""Write a made-up help desk's log, a row per event: python sample_tickets.py FILE.

Tickets about billing often wait for the customer, and those that were escalated often come back.
"""

import csv
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

TICKETS = 3000
FIRST_DAY = datetime(2025, 1, 6)
WAITS = {"billing": 0.6, "network": 0.2}  # by queue, the share that wait for the customer


def history(draw: random.Random, queue: str) -> Iterator[tuple[str, float]]:
    """Each activity, with the usual hours since the one before."""
    yield from [("opened", 0), ("assigned", 2)]
    if draw.random() < WAITS[queue]:
        yield from [("waiting for customer", 5), ("customer replied", 60)]
    is_escalated = draw.random() < 0.25
    if is_escalated:
        yield from [("escalated", 20), ("assigned", 3)]
    yield "resolved", 24
    if draw.random() < (0.45 if is_escalated else 0.04):
        yield from [("reopened", 110), ("resolved", 30)]
    yield "closed", 14 * 24


def main(path: Path) -> None:
    draw = random.Random(1)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["ticket", "queue", "time", "activity"])
        for ticket in range(1, TICKETS + 1):
            queue, time = draw.choice(list(WAITS)), FIRST_DAY + timedelta(draw.uniform(0, 180))
            for activity, hours in history(draw, queue):
                time += timedelta(hours=hours * draw.lognormvariate(0, 0.5))
                rows.writerow([ticket, queue, f"{time:%Y-%m-%d %H:%M:%S}", activity])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
