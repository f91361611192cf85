"""DuckDB's part in the conversion benchmark.

convert.py print FILE EXTENSION   writes a Parquet file's rows as text beside it, and a tenth of them
convert.py time TEXT OUTPUT       times the conversion of that text to Parquet
"""

import sys
from pathlib import Path

import duckdb
from timing import report


def print_rows(source: Path, extension: str) -> None:
    rows = duckdb.read_parquet(str(source))
    form = "csv" if extension == "csv" else "json"
    for suffix, count in ("", len(rows)), ("-tenth", len(rows) // 10):
        path = source.with_name(f"{source.stem}{suffix}.{extension}")
        draft = source.with_suffix(".part")
        if not path.exists():
            duckdb.execute(
                f"copy (from read_parquet($source) limit {count}) to $draft (format {form})",
                {"source": str(source), "draft": str(draft)},
            )
            draft.replace(path)


def convert(text: str, output: str) -> int:
    rows = duckdb.read_csv(text) if text.endswith(".csv") else duckdb.read_json(text)
    rows.write_parquet(output, compression="snappy")
    return 0  # the rows are counted in the output


def main(task: str, path: str, argument: str) -> None:
    duckdb.execute("set TimeZone = 'UTC'")
    if task == "print":
        print_rows(Path(path), argument)
    else:
        report(lambda: convert(path, argument))


if __name__ == "__main__":
    main(*sys.argv[1:])
