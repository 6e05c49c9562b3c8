"""Spark's own groupBy on the first four fields, into Parquet: spark_peer.py INPUT OUTPUT."""

import json
import sys
import time

from pyspark.sql import SparkSession, functions

with SparkSession.builder.appName("groupBy").getOrCreate() as spark:
    spark.sparkContext.setLogLevel("WARN")
    start = time.monotonic()
    spark.read.text(sys.argv[1]).groupBy(functions.substring_index("value", " ", 4).alias("key")).count().write.parquet(
        sys.argv[2]
    )
    seconds = round(time.monotonic() - start, 2)
    print(json.dumps({"positions": spark.read.parquet(sys.argv[2]).count(), "seconds": seconds}))
