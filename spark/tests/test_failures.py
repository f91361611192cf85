"""Children that fail, die or hang, in scans and in the audit job."""

import concurrent.futures
import http.server
import json
import math
import threading
import time
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from cluster import folder, inlay, load, session, wrapper

ROWS = 300_000


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("the condition never came true")
        time.sleep(0.05)


class Children(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.path = folder() / "ids.parquet"
        pq.write_table(pa.table({"id": range(ROWS)}), cls.path, write_page_checksum=True)

    def test_a_failing_child_gives_its_message(self):
        damaged = folder() / "damaged.parquet"
        data = bytearray(self.path.read_bytes())
        data[len(data) // 2] ^= 1
        damaged.write_bytes(data)
        with self.assertRaisesRegex(Exception, r"damaged.parquet: row group 0, column id.*checksum"):
            load(damaged).selectExpr("sum(id)").collect()
        with self.assertRaisesRegex(Exception, "did you mean id"):
            load(self.path, filter="idd = 1").collect()

    def test_a_job_survives_the_death_of_a_child(self):
        cuts = {
            "inside a batch": "1000000",
            "between two messages": '$((8 + $(od -An -j4 -N4 -tu4 "$HERE/stream")))',
        }
        for place, length in cuts.items():
            with self.subTest(place):
                script = wrapper(f"""if mkdir "$HERE/died" 2>/dev/null; then
                    "$INLAY" "$@" >"$HERE/stream"; head -c {length} "$HERE/stream"; kill -9 $$
                fi""")
                total = load(self.path, binary=str(script)).selectExpr("sum(id)").first()[0]
                self.assertEqual(sum(range(ROWS)), total)
                self.assertTrue((script.parent / "died").exists())

    def assert_child_ends(self, script):
        process = Path("/proc") / (script.parent / "pid").read_text().strip()
        eventually(lambda: not process.exists())

    def test_a_task_that_stops_early_leaves_no_process(self):
        script = wrapper('echo $$ >"$HERE/pid"')
        self.assertEqual(0, load(self.path, binary=str(script)).first().id)
        self.assert_child_ends(script)

    def test_a_killed_task_leaves_no_process(self):
        script = wrapper('trap "" TERM; echo $$ >"$HERE/new"; mv "$HERE/new" "$HERE/pid"; exec sleep 120')
        with concurrent.futures.ThreadPoolExecutor() as pool:
            job = pool.submit(load(self.path, binary=str(script)).collect)
            eventually((script.parent / "pid").exists)
            session().sparkContext.cancelAllJobs()
            self.assertIn("cancel", str(job.exception()))
        self.assert_child_ends(script)


def lines(report):
    return [json.loads(line) for part in sorted(report.glob("part-*")) for line in part.read_text().splitlines()]


class Forbidden(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)


class AuditJob(unittest.TestCase):
    def test_repairs_a_lake_although_a_task_dies_after_its_repair(self):
        lake, report = folder(), folder()
        for name, values in {"clean": [1.0, 2.0], "nan1": [1.0, math.nan], "nan2": [math.nan, 3.0]}.items():
            (lake / f"k={name}").mkdir()
            pq.write_table(pa.table({"x": values}), lake / f"k={name}" / "part.parquet")
        cut = lake / "k=clean" / "cut.parquet"
        cut.write_bytes(b"PAR1 and no more")
        clean = (lake / "k=clean" / "part.parquet").read_bytes()
        script = wrapper(f"""
            "$INLAY" "$@"; status=$?
            if grep -rq inlay.repaired_by '{lake}' && mkdir "$HERE/died" 2>/dev/null; then kill -9 $$; fi
            exit $status""")

        spark = session()
        spark.conf.set("spark.inlay.binary", str(script))
        self.addCleanup(spark.conf.unset, "spark.inlay.binary")
        left = spark._jvm.io.github.inlay.spark.AuditJob.run(spark._jsparkSession, [str(lake)], str(report), True)

        self.assertTrue((script.parent / "died").exists())
        self.assertEqual(1, left)
        found = sorted({(Path(x["file"]).parent.name, x["kind"]) for x in lines(report / "findings")})
        self.assertEqual([("k=clean", "undecodable"), ("k=nan1", "hidden-nan"), ("k=nan2", "hidden-nan")], found)
        repairs = sorted((Path(x["file"]).parent.name, "error" in x) for x in lines(report / "repairs"))
        self.assertEqual([("k=clean", True), ("k=nan1", False), ("k=nan2", False)], repairs)
        self.assertEqual(clean, (lake / "k=clean" / "part.parquet").read_bytes())
        cut.unlink()
        self.assertEqual(0, inlay("audit", lake).returncode)
        self.assertEqual(3, sum(path.is_file() for path in lake.rglob("*")))

    def test_the_report_holds_no_secrets(self):
        server = http.server.HTTPServer(("127.0.0.1", 0), Forbidden)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        place, report, spark = f"127.0.0.1:{server.server_port}/a.parquet", folder(), session()
        url = f"http://user:secret@{place}?signature=secret"
        left = spark._jvm.io.github.inlay.spark.AuditJob.run(spark._jsparkSession, [url], str(report), False)
        self.assertEqual(1, left)
        self.assertEqual([f"http://{place}"], [line["file"] for line in lines(report / "findings")])
        self.assertNotIn("secret", str(lines(report / "findings")))
