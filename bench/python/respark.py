"""Under spark-submit, rewrites in.parquet as one file in out/, with Spark's default settings."""

from pyspark.sql import SparkSession

if __name__ == "__main__":
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .getOrCreate()
    )
    spark.read.parquet("in.parquet").coalesce(1).write.parquet("out")
    spark.stop()
