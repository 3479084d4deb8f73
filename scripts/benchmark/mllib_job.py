"""MLlib at its best. As a script: INPUT OUTPUT SUPPORT CONFIDENCE PARTITIONS."""

import sys

from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def session(master: str = "local[2]") -> SparkSession:
    return (
        SparkSession.builder.master(master)
        .config("spark.driver.memory", "10g")
        .config("spark.executor.memory", "4g")
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
        .getOrCreate()
    )


def mine(
    baskets: DataFrame, output: str, support: float, confidence: float, partitions: int
) -> None:
    model = FPGrowth(minSupport=support, minConfidence=confidence, numPartitions=partitions).fit(
        baskets
    )
    itemsets = model.freqItemsets.cache()  # or the rules would mine them again, twice
    itemsets.write.mode("overwrite").parquet(f"{output}/itemsets")
    model.associationRules.write.mode("overwrite").parquet(f"{output}/rules")
    itemsets.unpersist()


def read(spark: SparkSession, path: str) -> DataFrame:
    if path.endswith((".dat", ".dat.gz", ".txt", ".csv")):
        lines = spark.read.text(path).where("value not like '@%'")
        separator = r"\s*,\s*" if path.endswith(".csv") else " "
        return lines.select(F.array_distinct(F.split(F.trim("value"), separator)).alias("items"))
    return spark.read.parquet(path)


if __name__ == "__main__":
    source, output, support, confidence, partitions = sys.argv[1:]
    mine(read(session(), source), output, float(support), float(confidence), int(partitions))
