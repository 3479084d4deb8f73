"""DataFrames of baskets, and what a model predicts for them."""

from tests.oracle import baskets_of


def frame(spark, text):
    return spark.createDataFrame([(basket,) for basket in baskets_of(text)], "items array<string>")


def predicted(model, baskets):
    return [row[-1] for row in model.transform(baskets).collect()]
