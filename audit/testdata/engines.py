"""Writes files with other engines, and counts the rows that they find in a file.

engines.py write FOLDER
engines.py count FOLDER
"""

import json
import math
import sys
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def ordinary() -> pa.Table:
    """Has nulls, lists, long strings and large unsigned numbers, but no NaN."""
    rows = range(5000)
    return pa.table(
        {
            "id": rows,
            "unsigned": pa.array([i * 2**51 for i in rows], pa.uint64()),
            "x": [None if i % 7 == 0 else (i - 2500) / 4 for i in rows],
            "text": ["é" * (i % 200) + str(i) for i in rows],
            "kind": [str(i % 5) for i in rows],
            "items": [None if i % 11 == 0 else [{"n": n or None} for n in range(i % 4)] for i in rows],
        }
    )


def write(folder: Path) -> None:
    pq.write_table(pa.table({"x": [3.0, 3.0, math.nan, 3.0]}), folder / "pyarrow-nan.parquet")
    ones = pl.DataFrame({"x": [math.nan, 100.0] + [1.0] * 1_000_000})
    ones.write_parquet(folder / "polars-nan.parquet", row_group_size=ones.height)
    table = ordinary()
    pq.write_table(table, folder / "pyarrow-v1.parquet", data_page_size=500)
    pq.write_table(table, folder / "pyarrow-v2.parquet", data_page_size=500, data_page_version="2.0", write_page_index=True)
    pl.DataFrame(table).write_parquet(folder / "polars.parquet", data_page_size=500)
    duckdb.from_arrow(table).write_parquet(str(folder / "duckdb.parquet"))


def count(folder: Path) -> dict[str, int]:
    nans = folder / "pyarrow-nan.parquet"
    table, intact = ordinary(), 0
    for name in ("pyarrow-v1", "pyarrow-v2", "polars", "duckdb"):
        path = folder / f"{name}.parquet"
        for read in (pq.read_table(path), pl.read_parquet(path), duckdb.read_parquet(str(path)).to_arrow_table()):
            intact += pa.table(read).to_pylist() == table.to_pylist()
    return {
        "duckdb x > 3": len(duckdb.read_parquet(str(nans)).filter("x > 3").fetchall()),
        "duckdb x != 3": len(duckdb.read_parquet(str(nans)).filter("x != 3").fetchall()),
        "pyarrow x != 3": pq.read_table(nans, filters=pc.field("x") != 3).num_rows,
        "polars x = 100": pl.scan_parquet(folder / "polars-nan.parquet").filter(pl.col("x") == 100).collect().height,
        "intact reads": intact,
    }


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]))
    else:
        print(json.dumps(count(Path(sys.argv[2]))))
