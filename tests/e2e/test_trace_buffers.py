"""The raw buffers as input, and --clock-divisor."""

import pickle
import struct
import zipfile

from moe_case import PROCESS, MoeCase

HOT = "--cause=hot-expert,rank=1,expert=1"
POINTS = {
    "1": {"label": PROCESS, "file": "k.h", "line": 7, "event_type": "b", "event_id": 4},
    "2": {"label": PROCESS, "file": "k.h", "line": 9, "event_type": "e", "event_id": 4},
    "3": {"label": "mark", "event_type": "I", "event_id": 5},
}
START = 7_000_000_000_000


def core_row(records, count=None, length=2048):
    """Records are (point id, value, cycles after the start)."""
    words = [0] * length
    words[0], words[-1] = (count or len(records)) + 1, START
    for index, (point, value, cycles) in enumerate(records):
        words[1 + index], words[-2 - index] = value << 32 | point, START + cycles
    return struct.pack(f"<{length}q", *words)


class WritesAFile:
    def __reduce__(self):
        return open, ("executed", "w")


class HandMade(MoeCase):
    def write_rank(self, rows, name="rank009.pt", pickled=b"", compression=zipfile.ZIP_STORED):
        self.write_json("raw/point_map.json", POINTS)
        with zipfile.ZipFile(self.dir / "raw" / name, "w", compression) as archive:
            archive.writestr("any/data.pkl", pickled)
            archive.writestr("any/data/0", b"".join(rows))
        return self.dir / "raw"

    def instances(self):
        keys = ("name", "ts_start", "ts_end", "tid", "rank_id")
        return [tuple(row[key] for key in keys) for row in self.read_csv("phase_instances.csv")]

    def test_records_become_the_collectors_intervals(self):
        records = [(1, 2 << 8 | 3, 50), (3, 0, 60), (2, 2 << 8 | 3, 151)]
        self.diagnose(self.write_rank([core_row([]), core_row(records)], compression=zipfile.ZIP_DEFLATED))
        self.assertEqual(self.instances(), [(f"{PROCESS} [extra:3] #2", "1.0", "3.02", "type0_core001", "9")])

    def test_legacy_mode_counts_occurrences(self):
        folder = self.write_rank([core_row([(1, 700, 0), (2, 700, 50), (1, 700, 50), (2, 700, 100)])])
        self.moeflow("analyze", folder, "--set", "trace-buffers.extra_mode=legacy")
        self.assertEqual([row[0] for row in self.instances()], [f"{PROCESS} [extra:700] #{n}" for n in (0, 1)])

    def test_crossing_intervals_pair_first_in_first_out(self):
        self.diagnose(self.write_rank([core_row([(1, 0, 0), (1, 0, 500), (2, 0, 1000), (2, 0, 5000)])]))
        self.assertEqual([row[1:3] for row in self.instances()], [("0.0", "20.0"), ("10.0", "100.0")])

    def test_the_map_may_be_named_with_the_buffers(self):
        folder = self.write_rank([core_row([(1, 0, 0), (2, 0, 50)])])
        for paths in (sorted(folder.iterdir()), [folder / "point_map.json"]):
            self.moeflow("analyze", *paths)
            self.assertEqual((len(self.read_csv("sources.csv")), len(self.instances())), (1, 1))

    def test_uint64_tensors_are_read_and_another_byte_order_is_named(self):
        def plain(*values):
            return b"".join(pickle.dumps(value, 2)[2:-1] for value in values)

        storage = b"(" + plain("storage") + b"ctorch.storage\nUntypedStorage\n" + plain("0", "cpu", 512) + b"tQ"
        tensor = b"ctorch._utils\n_rebuild_tensor_v3\n(" + storage + plain(0, (1, 64), (64, 1), False)
        pickled = b"\x80\x02]" + tensor + b"ccollections\nOrderedDict\n)Rctorch\nuint64\ntRa."
        folder = self.write_rank([core_row([(1, 0, 0), (2, 0, 50)], length=64)], pickled=pickled)
        self.assertEqual(self.diagnose(folder).stderr, "")
        self.assertEqual([row[1:3] for row in self.instances()], [("0.0", "1.0")])
        with zipfile.ZipFile(folder / "rank009.pt", "a") as archive:
            archive.writestr("any/byteorder", "big")
        self.assertRegex(self.diagnose(folder, expect=1).stderr, "byte order|big-endian")

    def test_the_pickle_is_never_executed(self):
        folder = self.write_rank([core_row([(1, 0, 0), (2, 0, 50)])], pickled=pickle.dumps(WritesAFile(), 2))
        self.assertIn("is ignored", self.diagnose(folder).stderr)
        self.assertEqual(len(self.instances()), 1)
        self.assertFalse((self.dir / "executed").exists())

    def test_without_shapes_the_data_shows_the_row_length(self):
        for length in 64, 300, 4096:
            with self.subTest(length):
                rows = [core_row([(1, 0, 0), (2, 0, 50 + core)], length=length) for core in range(32)]
                self.assertIn(f"{length} words", self.diagnose(self.write_rank(rows)).stderr)
                self.assertEqual(self.instances()[-1][2:4], ("1.62", "type0_core031"))

    def test_lost_records_are_counted(self):
        full = [(1 + index % 2, 0, index) for index in range(1023)]
        self.diagnose(self.write_rank([core_row(full, count=1030), core_row([(77, 0, 1), (2, 0, 2)])]))
        subjects = {finding["rule"]: finding["subject"] for finding in self.findings("data.")}
        self.assertEqual(subjects["data.buffer_overflow"], {"cores": 1})
        self.assertEqual(subjects["data.point_map"], {"count": 1})
        self.assertEqual(subjects["data.unpaired"], {"kind": "unpaired_record", "count": 2})
        source = self.read_csv("sources.csv")[0]
        self.assertEqual((source["intervals"], source["dropped"]), ("511", "3"))

    def test_bad_input_names_the_file_and_the_next_step(self):
        row = core_row([(1, 0, 0), (2, 0, 50)])
        rank, points = self.dir / "raw/rank009.pt", self.dir / "raw/point_map.json"
        for message, rows, damage in [
            ("is cut", [row], lambda: rank.write_bytes(rank.read_bytes()[:9000])),
            ("is damaged", [row], lambda: rank.write_bytes(rank.read_bytes().replace(row[:16], b"x" * 16))),
            ("not a ZIP", [row], lambda: rank.write_bytes(b"")),
            ("no point_map.json", [row], points.unlink),
            ("not a point map", [row], lambda: points.write_text('{"points": {"1": {}}}')),
            ("buffers are empty", [core_row([])], lambda: None),
            ("not trace buffers", [row[:80]], lambda: None),
        ]:
            with self.subTest(message):
                folder = self.write_rank(rows)
                damage()
                error = self.diagnose(folder, expect=1).stderr
                self.assertRegex(error, rf"raw[^\n]*{message}")
                self.assertIn("hint:", error)


class Modelled(MoeCase):
    def tables(self):
        return {p.name: p.read_bytes() for p in self.out.glob("*.csv") if p.name != "sources.csv"}

    def test_buffers_give_the_results_of_the_collected_trace(self):
        results = []
        for name, flag in (("raw", "--format=raw"), ("t.json", "--dialect=rich")):
            path, truth = self.model_moe(name, "--ranks=2", "--groups=2", HOT, flag)
            self.assertEqual(self.diagnose(path).stderr, "")
            self.assert_culprits(truth["causes"])
            results.append((self.tables(), self.findings()))
        self.assertEqual(*results)

    def test_the_clock_divisor_rescales_both(self):
        flags = ["--ranks=2", "--counter-mhz=1000", "--dialect=rich", HOT]
        self.moeflow("analyze", self.model_moe("right.json", *flags)[0])
        expected = self.tables()
        for name, flag in (("raw", "--format=raw"), ("wrong.json", "--clock-divisor=50")):
            with self.subTest(name):
                self.moeflow("analyze", self.model_moe(name, *flags, flag)[0], "--clock-divisor", 1000)
                self.assertEqual(self.tables(), expected)

    def test_the_divisor_must_be_a_positive_number(self):
        trace = self.write_trace("t.json", [])
        for value in ("0", "-50", "fast"):
            self.assertIn("divisor", self.moeflow("analyze", trace, f"--clock-divisor={value}", expect=2).stderr)
