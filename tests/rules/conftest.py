import pyarrow as pa
import pytest

import fpdist
from fpdist.errors import camel_case


class InProcess:
    """Either engine behind one face: tables of baskets in, lists of rows out."""

    def fit(self, baskets, **options):
        self.result = fpdist.mine(baskets, **options)
        return self

    def itemsets(self):
        return self.result.itemsets.to_pylist()

    def rules(self):
        return self.result.rules.to_pylist()

    def evaluate(self, baskets):
        return self.result.evaluate(baskets).to_pylist()

    def hit_rate(self, baskets, **options):
        return self.result.hit_rate(baskets, **options)

    def related(self, k):
        return self.result.related(k).to_pylist()

    def compare(self, before, after, **options):
        found = fpdist.compare(before, after, **options)
        return found.itemsets.to_pylist(), found.rules.to_pylist()


class OnSpark:
    def __init__(self, spark):
        self.spark = spark

    def _frame(self, table):
        from fpdist.engine.spark.dataset import small_frame

        return small_frame(self.spark, table) if isinstance(table, pa.Table) else table

    def _estimator(self, options):
        return fpdist.FPGrowth(**{camel_case(n): self._frame(v) for n, v in options.items()})

    def fit(self, baskets, **options):
        self.model = self._estimator(options).fit(self._frame(baskets))
        return self

    def itemsets(self):
        return _rows(self.model.freqItemsets)

    def rules(self):
        return _rows(self.model.associationRules)

    def evaluate(self, baskets):
        return _rows(self.model.evaluate(self._frame(baskets)))

    def hit_rate(self, baskets, **options):
        return self.model.hitRate(self._frame(baskets), **options)

    def related(self, k):
        return _rows(self.model.related(k))

    def compare(self, before, after, **options):
        found = self._estimator(options).compare(self._frame(before), self._frame(after))
        return _rows(found.itemsets), _rows(found.rules)


def _rows(frame):
    return [row.asDict() for row in frame.collect()]


@pytest.fixture(params=["in process", pytest.param("spark", marks=pytest.mark.slow)])
def engine(request):
    return OnSpark(request.getfixturevalue("spark")) if request.param == "spark" else InProcess()


@pytest.fixture(scope="session")
def groceries(datasets):
    lines = (datasets / "groceries.csv").read_text().splitlines()
    return pa.table({"items": [[item.strip() for item in line.split(",")] for line in lines]})
