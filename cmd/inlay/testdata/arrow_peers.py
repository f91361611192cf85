"""Passes Arrow data from pyarrow and Polars through the inlay on PATH: arrow_peers.py FOLDER."""

import datetime
import decimal
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def inlay(*arguments: object) -> bytes:
    return subprocess.run(["inlay", *map(str, arguments)], stdout=subprocess.PIPE, check=True).stdout


def storable() -> pa.Table:
    """Columns that Parquet can hold, and Polars too."""
    words = ["short", None, "longer than twelve bytes", ""]
    return pa.table({
        "n": [1, 2, None, 2**62],
        "x": [0.1, -2.5, None, 1e300],
        "text": words,
        "view": pa.array(words, pa.string_view()),
        "coded": pa.array(words).dictionary_encode(),
        "price": pa.array([decimal.Decimal("-0.05"), None, 1, 12], pa.decimal128(30, 2)),
        "at": pa.array([datetime.datetime(2024, 2, 29, 1, 2, 3, 4, datetime.UTC), None, None, None]),
        "pair": pa.array([[1, 2], [3, None], [5, 6], [7, 8]], pa.list_(pa.int8(), 2)),
        "nested": [[{"tags": ["a"]}], [], None, [None, {"tags": None}]],
        "nothing": pa.nulls(4),
    })


def exotic() -> pa.Table:
    kinds, members = pa.array([0, 1, 1, 0], pa.int8()), [pa.array([1, 2, 3, 4]), pa.array(list("abcd"))]
    return pa.table({
        "n": [1, 2, 3, 4],
        "sparse": pa.UnionArray.from_sparse(kinds, members),
        "dense": pa.UnionArray.from_dense(kinds, pa.array([0, 0, 1, 1], pa.int32()), members),
        "runs": pc.run_end_encode(pa.array(["a", "a", None, "b"])),
        "views": pa.array([[1], None, [], [2, 3]], pa.large_list_view(pa.int16())),
    })


def written(table: pa.Table, folder: Path) -> Iterator[Path]:
    path = folder / "input"
    for create in (pa.ipc.new_file, pa.ipc.new_stream):
        for compression in (None, "lz4", "zstd"):
            with create(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
                writer.write_table(table, max_chunksize=3)
            yield path


def from_json(line: bytes) -> dict:
    row = json.loads(line, parse_float=decimal.Decimal)
    if row.get("x") is not None:
        row["x"] = float(row["x"])
    if row.get("at") is not None:
        row["at"] = datetime.datetime.fromisoformat(row["at"])
    return row


def check(path: Path, table: pa.Table) -> None:
    rows = table.to_pylist()
    assert [from_json(line) for line in inlay("cat", path).splitlines()] == rows
    streamed = pa.ipc.open_stream(inlay("cat", path, "--format", "arrow", "--offset", 1)).read_all()
    streamed.validate(full=True)
    assert streamed.to_pylist() == rows[1:]
    filtered = pa.ipc.open_stream(inlay("cat", path, "--format", "arrow", "--where", "n != 2")).read_all()
    filtered.validate(full=True)
    assert filtered.to_pylist() == [row for row in rows if row["n"] not in (2, None)]


def main(folder: Path) -> None:
    for table in (storable(), exotic()):
        for path in written(table, folder):
            check(path, table)
    table, path = storable(), folder / "polars"
    frame = pl.DataFrame(table)
    for write in (frame.write_ipc, frame.write_ipc_stream):
        write(path)
        check(path, table)
    inlay("convert", path, folder / "out.parquet")
    assert pq.read_table(folder / "out.parquet").to_pylist() == table.to_pylist()
    inlay("convert", folder / "out.parquet", folder / "out.arrow")
    assert pa.ipc.open_file(folder / "out.arrow").read_all().to_pylist() == table.to_pylist()
    assert pl.read_ipc(folder / "out.arrow").to_dicts() == frame.to_dicts()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
