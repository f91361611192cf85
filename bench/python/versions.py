"""Prints the versions of the peers that Python drives."""

import json

import duckdb
import polars
import pyarrow

if __name__ == "__main__":
    names = {"Polars": polars, "pyarrow": pyarrow, "DuckDB": duckdb}
    print(json.dumps([f"{name} {module.__version__}" for name, module in names.items()]))
