"""Times Polars, pyarrow or DuckDB: peers.py PEER read FILE QUERY, or peers.py PEER write FILE OUTPUT.

QUERY is read.go's query as JSON. Each peer is imported alone, so that no other's threads are running.
"""

import json
import operator
import sys
from dataclasses import dataclass
from functools import reduce
from typing import Any

from timing import Job, report

OPERATORS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class Test:
    """Compares a column with a value or, if within is set, that field of any struct in the list within."""

    column: str
    op: str
    value: Any
    within: str = ""


def read_polars(path: str, columns: list[str], tests: list[Test]) -> Job:
    import polars as pl

    def condition(test: Test) -> pl.Expr:
        subject = pl.element().struct.field(test.column) if test.within else pl.col(test.column)
        holds: pl.Expr = OPERATORS[test.op](subject, test.value)
        return pl.col(test.within).list.eval(holds).list.any() if test.within else holds

    def job() -> int:
        frame = pl.scan_parquet(path)
        frame = frame.filter(*map(condition, tests)) if tests else frame
        return int((frame.select(columns) if columns else frame).collect().height)

    return job


def read_pyarrow(path: str, columns: list[str], tests: list[Test]) -> Job:
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    if not tests:
        return lambda: len(pq.ParquetFile(path).read(columns or None))
    where = reduce(operator.and_, [OPERATORS[test.op](pc.field(test.column), test.value) for test in tests])
    return lambda: len(pq.read_table(path, columns=columns or None, filters=where))


def read_duckdb(path: str, columns: list[str], tests: list[Test]) -> Job:
    import duckdb

    def condition(test: Test) -> str:
        holds = f"{test.column} {test.op} {test.value!r}"
        if test.within:
            return f"list_contains(list_transform({test.within}, lambda e: e.{holds}), true)"
        return holds

    where = " and ".join(map(condition, tests)) or "true"
    # One statement: DuckDB's relational API binds the file again at each step.
    query = f"select {', '.join(columns) or '*'} from read_parquet(?) where {where}"
    return lambda: len(duckdb.execute(query, [path]).to_arrow_table())


def write(peer: str, path: str, output: str) -> Job:
    """Writes a table with Snappy: Polars its own frame, the others an Arrow table."""
    import pyarrow.parquet as pq

    table = pq.read_table(path)
    if peer == "Polars":
        import polars as pl

        frame = pl.DataFrame(table)
    elif peer == "DuckDB":
        import duckdb

    def job() -> int:
        if peer == "Polars":
            frame.write_parquet(output, compression="snappy")
        elif peer == "DuckDB":
            duckdb.from_arrow(table).write_parquet(output, compression="snappy")
        else:
            pq.write_table(table, output, compression="snappy", write_page_index=True)
        return len(table)

    return job


def main(peer: str, task: str, path: str, argument: str) -> None:
    if task == "write":
        report(write(peer, path, argument))
    else:
        query = json.loads(argument)
        read = {"Polars": read_polars, "pyarrow": read_pyarrow, "DuckDB": read_duckdb}[peer]
        report(read(path, query.get("columns", []), [Test(**test) for test in query.get("tests", [])]))


if __name__ == "__main__":
    main(*sys.argv[1:])
