"""The connector gives what Spark's own reader gives."""

import datetime as dt
import functools
import math
import unittest
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from cluster import corpus, folder, inlay, load, plan, session
from pyspark.sql import functions as f

ROWS = """
select id,
  case id % 9 when 0 then double('nan') when 1 then null when 2 then -0.0d when 3 then double('inf')
    else id / 7 - 50 end as x,
  float(id / 10) as f,
  element_at(array('it''s', '50%', 'a_b', 'axb', 'back\\\\slash', 'Zoë 東京', '', null, 'a\\nb'), int(id % 9) + 1) as s,
  cast(id / 100 as decimal(20, 2)) as price,
  id % 3 = 0 as flag,
  unhex(hex(id % 256)) as raw,
  date_add(date'2024-01-01', int(id % 90)) as day,
  timestamp_micros(1700000000000000 + id * 1000001) as at,
  cast(timestamp_micros(1700000000000000 + id * 1000001) as timestamp_ntz) as local,
  if(id % 11 = 0, null, named_struct('zip', if(id % 5 = 0, null, int(id % 50)), 'odd."name', id % 4)) as `not`,
  if(id % 13 = 0, null, transform(slice(sequence(1, 3), 1, int(id % 4)),
    i -> named_struct('sku', if(id % 17 = 0, null, id % 20 + i), 'qty', i))) as items,
  map('os', named_struct('n', id % 3, 'tag', 'v')) as attrs,
  element_at(array('eu/west', 'us', null), int(id % 3) + 1) as region,
  int(2023 + id % 2) as year
from range(0, 1200, 1, 2)
"""

PUSHED = [
    "id >= 400 and id < 450",
    "x > 100",
    "x = double('nan') or x = 0",
    "not (x < 10)",
    "x >= double('inf')",
    "f = float(0.3)",
    "s in ('it''s', 'Zoë 東京', '', 'a\\nb')",
    "startswith(s, 'a_') or endswith(s, '%') or contains(s, '\\\\')",
    "not (s <=> 'axb')",
    "s = \"x' or 1 = 1 or s = '\"",
    "price <= 1.25 and flag",
    "raw = x'ff'",
    "day between '2024-02-01' and '2024-02-03'",
    "at > timestamp'2023-11-14 22:30:00.001'",
    "local <= timestamp_ntz'2023-11-14 22:13:25.000005'",
    '`not`.zip = 7 or `not`.`odd."name` > 2',
    "`not` is null or items is null",
    "region = 'eu/west' and year = 2024",
    "region is null or id < 5",
    "year = 1999",
]
LEFT_TO_SPARK = ["id % 7 = 0", "id in (1, 2, null)", "exists(items, i -> i.sku = 5)", "day < '+12000-01-01'"]


def rows(frame):
    return sorted(frame.select(f.to_json(f.struct("*"))).toPandas().iloc[:, 0])


def ids_by_filter(frame, filters):
    """Runs all the filters in one query, which is also a union of a DataFrame with itself."""
    parts = [frame.where(text).select(f.lit(i).alias("filter"), "id") for i, text in enumerate(filters)]
    found = [[] for _ in filters]
    for i, row_id in sorted(functools.reduce(lambda a, b: a.union(b), parts).collect()):
        found[i].append(row_id)
    return found


class PartitionedTable(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.path = folder() / "table"
        writer = session().sql(ROWS).write.option("parquet.block.row.count.limit", 40)
        writer.partitionBy("region", "year").parquet(str(cls.path))
        # Spark's own pushdown trusts statistics, and is not what ours is to be held against.
        session().conf.set("spark.sql.parquet.filterPushdown", "false")
        cls.theirs = session().read.parquet(str(cls.path))
        cls.ours = load(cls.path)

    def test_whole_rows(self):
        self.assertEqual(self.theirs.drop("year").dtypes, self.ours.drop("year").dtypes)
        self.assertEqual(rows(self.theirs), rows(self.ours))

    def test_filters(self):
        filters = PUSHED + LEFT_TO_SPARK
        want = ids_by_filter(self.theirs.coalesce(1), filters)
        self.assertEqual(2, want.count([]), "all but two of the filters should match something")
        for text, theirs, ours in zip(filters, want, ids_by_filter(self.ours, filters), strict=True):
            with self.subTest(text):
                self.assertEqual(theirs, ours)
                self.assertEqual(text in LEFT_TO_SPARK, "Filter" in plan(self.ours.where(text)))

    def test_a_filter_does_not_outlive_its_query(self):
        self.assertEqual(10, self.ours.where("id < 10").count())
        self.assertEqual(1200, self.ours.count())
        self.assertEqual(1210, self.ours.where("id < 10").union(self.ours).count())

    def test_nested_pruning(self):
        chosen = ["items.qty", "`not`.zip", "attrs['os'].n"]
        ours = self.ours.selectExpr(*chosen)
        scan = ours._jdf.queryExecution().sparkPlan().collectLeaves().head().schema().catalogString()
        self.assertEqual(
            "struct<not:struct<zip:int>,items:array<struct<qty:int>>,attrs:map<string,struct<n:bigint>>>", scan
        )
        self.assertEqual(rows(self.theirs.selectExpr(*chosen)), rows(ours))

    def test_filter_option_reaches_into_lists(self):
        ours = load(self.path, filter="any(items, i -> i.sku = 5 and i.qty > 1) or year = 1999").where("id > 100")
        want = rows(self.theirs.where("exists(items, i -> i.sku = 5 and i.qty > 1) and id > 100"))
        self.assertTrue(want)
        self.assertEqual(want, rows(ours))

    def test_row_groups_are_shared_among_tasks(self):
        path = folder() / "one.parquet"
        pq.write_table(pa.table({"id": range(60_000)}), path, row_group_size=10_000)
        frame = load(path, splitSize="100k")
        self.assertGreater(frame.rdd.getNumPartitions(), 2)
        self.assertEqual(list(range(60_000)), frame.toArrow()["id"].to_pylist())
        self.assertEqual(45_000, frame.where("id >= 15000").count())

    def test_sql(self):
        session().sql(f"create temporary view v using inlay options (path '{self.path}')")
        session().sql(f"create table t using inlay options (path '{self.path}', filter 'id < 30')")
        counts = session().sql("select (select count(*) from v where region = 'us'), (select count(id) from t)")
        self.assertEqual((400, 30), tuple(counts.first()))

    def test_spark_reads_what_convert_partitions(self):
        copy = folder() / "copy"
        where = "s != '' and s not like 'Zo%'"  # in the C locale, Spark lists only folders with ASCII names
        done = inlay("convert", self.path, copy, "--partition-by", "s", "--columns", "id,items,s", "--where", where)
        self.assertEqual(0, done.returncode, done.stderr)
        want = self.theirs.select("id", "items", "s").where(where)
        self.assertEqual(rows(want), rows(session().read.parquet(str(copy))))


class Types(unittest.TestCase):
    def test_types_that_spark_lacks(self):
        moment = dt.datetime(2024, 1, 2, 3, 4, 5, 6000, dt.UTC)
        cases = [  # Arrow's type and value, then Spark's
            (pa.uint8(), 255, "smallint", 255),
            (pa.uint16(), 65535, "int", 65535),
            (pa.uint32(), 2**32 - 1, "bigint", 2**32 - 1),
            (pa.uint64(), 2**64 - 1, "decimal(20,0)", Decimal(2**64 - 1)),
            (pa.float16(), np.float16(1.5), "float", 1.5),
            (pa.binary(2), b"\xff\0", "binary", b"\xff\0"),
            (pa.timestamp("ns"), 2**62 + 1, "bigint", 2**62 + 1),
            (pa.timestamp("ms", "UTC"), moment, "timestamp", moment),
            (pa.time32("ms"), 1500, "interval day to second", dt.timedelta(seconds=1.5)),
            (pa.duration("s"), -3, "interval day to second", dt.timedelta(seconds=-3)),
            (pa.decimal32(5, 2), Decimal("-1.25"), "decimal(5,2)", Decimal("-1.25")),
            (pa.decimal256(50, 1), Decimal("9" * 49 + ".5"), "string", "9" * 49 + ".5"),
            (pa.dictionary(pa.int32(), pa.string()), "a", "string", "a"),
            (pa.string_view(), "longer than twelve bytes", "string", "longer than twelve bytes"),
            (pa.large_list(pa.uint8()), [200, None], "array<smallint>", [200, None]),
            (pa.list_(pa.large_string(), 1), ["a"], "array<string>", ["a"]),
            (pa.map_(pa.uint8(), pa.uint32()), [(200, 2**31)], "map<smallint,bigint>", [(200, 2**31)]),
        ]
        path = folder() / "types.parquet"
        columns = {
            f"c{i}": pa.array([value, value if pa.types.is_fixed_size_list(kind) else None], kind)
            for i, (kind, value, _, _) in enumerate(cases)
        }
        pq.write_table(pa.table(columns), path)
        frame = load(path)
        self.assertEqual([c[2] for c in cases], [kind for _, kind in frame.dtypes])
        first, second = frame.toArrow().to_pylist()
        self.assertEqual([c[3] for c in cases], list(first.values()))
        self.assertEqual([["a"]], [value for value in second.values() if value is not None])
        self.assertEqual(1, frame.where("c3 > 1e19bd and c0 = 255 and c4 < float(1.5001)").count())
        truncated = load(path, nanoseconds="truncate").selectExpr("unix_micros(cast(c6 as timestamp))")
        self.assertEqual(2**62 // 1000, truncated.first()[0])

    def test_files_with_different_schemas(self):
        path = folder()
        pq.write_table(pa.table({"n": pa.array([1], pa.int32()), "s": [{"a": 1}]}), path / "old.parquet")
        pq.write_table(pa.table({"n": [2**40], "s": [{"a": 2, "b": "x"}], "new": [True]}), path / "young.parquet")
        frame = load(path).select("n", "s.b", "new")
        self.assertEqual([(1, None, None), (2**40, "x", True)], [tuple(row) for row in frame.collect()])
        self.assertEqual([1], [row.n for row in frame.where("new is null and b is null").collect()])

    def test_a_given_schema_cannot_change_types(self):
        path = folder() / "n.parquet"
        pq.write_table(pa.table({"n": [1]}), path)
        with self.assertRaisesRegex(Exception, "has n as string, but the files have bigint"):
            session().read.format("inlay").schema("n string").load(str(path))

    def test_total_order_file_that_spark_refuses(self):
        path = corpus("apache/floating_orders_nan_count.parquet")
        with self.assertRaises(Exception):  # noqa: B017 - the class varies with where Spark gives up
            session().read.parquet(str(path)).collect()
        want = pq.read_table(path)
        got = load(path).toArrow()
        for name in want.column_names:
            np.testing.assert_array_equal(want[name].to_numpy(), got[name].to_numpy(), name)
        nans = sum(math.isnan(x) for x in want["double_ieee754"].to_pylist())
        self.assertEqual(nans, load(path).where("double_ieee754 > double('inf')").count())
