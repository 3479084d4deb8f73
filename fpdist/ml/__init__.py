"""The estimator and its model, as pyspark.ml has them."""
