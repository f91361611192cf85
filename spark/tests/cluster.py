"""One Spark session with two executors, shared by all the tests."""

import atexit
import functools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

BUILT = Path(os.environ["INLAY_BUILT"])
INLAY = BUILT / "inlay"
JAR = BUILT / "inlay-spark.jar"
CORPUS = Path(__file__).parents[3] / "shared" / "corpus"


def folder() -> Path:
    return Path(tempfile.mkdtemp(dir=BUILT))


@functools.cache
def session() -> SparkSession:
    scratch = folder()
    spark = (
        SparkSession.Builder()
        .master("local-cluster[2,1,1024]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "OFF")
        .config("spark.jars", str(JAR))
        .config("spark.files", str(INLAY))
        .config("spark.executorEnv.ON_EXECUTOR", "1")
        .config("spark.local.dir", str(scratch))
        .config("spark.sql.warehouse.dir", str(scratch / "warehouse"))
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
        .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")
        .getOrCreate()
    )
    atexit.register(spark.stop)
    return spark


def load(path: Path, **options: str) -> DataFrame:
    return session().read.format("inlay").options(**options).load(str(path))


def inlay(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([INLAY, *arguments], capture_output=True, text=True, check=False)


def wrapper(on_executors: str) -> Path:
    """Writes a stand-in for the command that first runs a script, in which $INLAY and $HERE are set."""
    here = folder()
    script = here / "inlay.sh"
    script.write_text(
        f"#!/bin/sh\nINLAY='{INLAY}' HERE='{here}'\n"
        f'if [ -n "$ON_EXECUTOR" ]; then\n{on_executors}\nfi\nexec "$INLAY" "$@"\n'
    )
    script.chmod(0o755)
    return script


def plan(frame: DataFrame) -> str:
    return str(frame._jdf.queryExecution().optimizedPlan().toString())


def corpus(name: str) -> Path:
    if not (CORPUS / name).exists():
        raise unittest.SkipTest(f"needs ../shared/corpus/{name}")
    return CORPUS / name
