"""`moeflow merge`. The class Faults has one test for each known fault of the tool it replaces."""

import collections
import decimal
import gzip
import json
import os
import random
import stat
import sys

import harness
from harness import span

EPOCH_US = decimal.Decimal("1736412474725417.508")


def named(name, pid, sort_index=None):
    events = [{"ph": "M", "name": "process_name", "pid": pid, "tid": 0, "args": {"name": name}}]
    if sort_index is not None:
        args = {"sort_index": sort_index}
        events.append({"ph": "M", "name": "process_sort_index", "pid": pid, "tid": 0, "args": args})
    return events


def point(phase, flow_id, ts, pid, name="launch"):
    return {"ph": phase, "id": flow_id, "name": name, "cat": "c", "pid": pid, "tid": 1, "ts": ts}


def ascend_events(tag):
    """Three layers with one call and one task, whose names follow their events."""
    python, cann, device = 4100, 3254508768, 3254508960
    return [
        span(f"op {tag}", str(EPOCH_US), 9, python, 1),
        span(f"call {tag}", str(EPOCH_US + 1), 2, cann, 1),
        span(f"task {tag}", str(EPOCH_US + 5), 3, device, 1),
        point("s", 1736412474725417508, str(EPOCH_US), python, "torch_to_npu"),
        point("f", 1736412474725417508, str(EPOCH_US + 5), device, "torch_to_npu"),
        point("s", "965", str(EPOCH_US + 1), cann),
        point("f", "965", str(EPOCH_US + 5), device),
        *named("Ascend Hardware", device, 13),
        *named("CANN", cann, 7),
        *named("Python", python, 0),
    ]


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class MergeCase(harness.TestCase):
    def pytorch_rank(self, rank, events=None, folder=None):
        folder = f"in/{folder or f'rank{rank}_ascend_pt'}"
        events = ascend_events(rank) if events is None else events
        self.write_json(f"{folder}/profiler_info_{rank}.json", {"rank_id": rank})
        return self.write_json(f"{folder}/ASCEND_PROFILER_OUTPUT/trace_view.json", events)

    def prof(self, folder, rank_id, timelines):
        self.write_json(f"in/{folder}/device_0/info.json.0", {"rank_id": rank_id})
        for name, events in timelines.items():
            self.write_json(f"in/{folder}/{name}", events)

    def files(self, *ranks):
        for position, events in enumerate(ranks):
            self.write_json(f"in/t{position}.json", events)

    def load(self, name="merged.json"):
        data = (self.dir / name).read_bytes()
        text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
        return json.loads(text, parse_float=decimal.Decimal, parse_constant=refuse_constant)

    def merge(self, *flags):
        self.done = self.moeflow("merge", "-i", "in", *flags)
        return self.load()

    def refused(self, *flags, expect):
        """The error text. Nothing may be left behind."""
        before = sorted(self.dir.rglob("*"))
        done = self.moeflow("merge", "-i", "in", *flags, expect=expect)
        self.assertEqual(sorted(self.dir.rglob("*")), before)
        return done.stderr

    @staticmethod
    def processes(events):
        return {e["pid"]: e["args"]["name"] for e in events if e.get("name") == "process_name"}

    def placed(self, events):
        """The process of each complete event, by its name."""
        names = self.processes(events)
        return {e["name"]: names[e["pid"]] for e in events if e["ph"] == "X"}

    def shown_order(self, events):
        names = self.processes(events)
        indexes = [e for e in events if e["name"] == "process_sort_index"]
        indexes.sort(key=lambda e: (e["args"]["sort_index"], e["pid"]))
        return [names[e["pid"]] for e in indexes]

    @staticmethod
    def starts(events):
        return {e["name"]: decimal.Decimal(e["ts"]) for e in events if e["ph"] == "X"}


OUTPUT = "mindstudio_profiler_output"


class Faults(MergeCase):
    def test_01_flow_ids_are_integers_unique_per_input(self):
        self.pytorch_rank(0)
        self.pytorch_rank(1)
        events = self.merge("--type", "pytorch")
        flows = collections.defaultdict(list)
        for event in events:
            if "id" in event:
                self.assertIs(type(event["id"]), int)
                self.assertLess(event["id"], 2**53)
                flows[event["id"]].append(self.processes(events)[event["pid"]])
        pairs = [[f"{host}_{r}", f"Ascend Hardware_{r}"] for r in "01" for host in ("Python", "CANN")]
        self.assertEqual(list(flows.values()), pairs)

    def test_02_equal_pids_stay_apart(self):
        self.pytorch_rank(0)
        self.pytorch_rank(1)
        events = self.merge()
        self.assertEqual(len(self.processes(events)), 6)
        self.assertTrue(all(0 < pid < 2**31 for pid in self.processes(events)))
        self.assertEqual(self.placed(events)["task 1"], "Ascend Hardware_1")

    def test_03_rank_comes_from_profiler_info(self):
        self.pytorch_rank(10, folder="a_ascend_pt")
        self.pytorch_rank(9, folder="b_ascend_pt")
        placed = self.placed(self.merge("--type", "pytorch"))
        self.assertEqual(list(placed.items())[::3], [("op 9", "Python_9"), ("op 10", "Python_10")])

    def test_04_equal_rank_ids_lose_nothing(self):
        for rank_id, warning in ((-1, "declares no rank"), (3, "both declare rank 3")):
            for tag in "ab":
                self.prof(f"PROF_{tag}", rank_id, {"timeline/msprof.json": ascend_events(tag)})
            placed = self.placed(self.merge("--type", "e2e"))
            self.assertEqual((placed["op a"], placed["op b"]), ("Python_0", "Python_1"))
            self.assertIn(warning, self.done.stderr)

    def test_04_the_newest_capture_of_a_rank_wins(self):
        self.pytorch_rank(0, ascend_events("new"), "a_9_20250110000000000_ascend_pt")
        self.pytorch_rank(0, ascend_events("old"), "b_1_20250109235959999_ascend_pt")
        self.assertEqual(set(self.placed(self.merge())), {"op new", "call new", "task new"})
        self.assertIn("20250109235959999_ascend_pt is left out", self.done.stderr)

    def test_05_tx_file_is_not_the_timeline(self):
        timelines = {
            f"{OUTPUT}/msprof_20250101000000.json": ascend_events("real"),
            f"{OUTPUT}/msprof_tx_20250101000001.json": ascend_events("tx"),
        }
        self.prof("PROF_1", 0, timelines)
        self.assertEqual(list(self.placed(self.merge("--type", "e2e")))[::3], ["op real"])

    def test_06_database_is_not_the_timeline(self):
        self.prof("PROF_1", 0, {f"{OUTPUT}/msprof_20250101000000.json": ascend_events(0)})
        self.write("in/PROF_1/msprof_20250101000000.db", b"SQLite format 3\0" + bytes(200))
        self.assertEqual(len(self.merge("--type", "e2e")), len(ascend_events(0)))

    def test_07_slices_form_one_rank(self):
        events = ascend_events(0)
        slices = {
            f"{OUTPUT}/msprof_slice_0_20250101000000.json": events[:4],
            f"{OUTPUT}/msprof_slice_1_20250101000000.json": events[4:],
        }
        self.prof("PROF_1", 5, slices)
        merged = self.merge("--type", "e2e")
        self.assertEqual(len(merged), len(events))
        self.assertEqual(self.placed(merged)["op 0"], "Python_5")
        self.assertEqual(merged[3]["id"], merged[4]["id"])

    def test_08_custom_filters_by_position(self):
        for name in ("msprof_10", "MSPROF_3", "msprof_2"):
            self.write_json(f"in/{name}.json", ascend_events(name))
        placed = self.placed(self.merge("--type", "custom", "--rank", "1,2"))
        expected = [("op MSPROF_3", "Python_1"), ("op msprof_10", "Python_2")]
        self.assertEqual(list(placed.items())[::3], expected)

    def test_09_output_inside_the_input_is_not_merged_again(self):
        self.files(ascend_events(0), ascend_events(1))
        self.write("in/notes.txt", "not a trace")
        self.write_json("in/old/t7.json", ascend_events(7))
        for name in ("all", "all", "again"):
            self.moeflow("merge", "-i", "in", "--type", "custom", "-o", f"in/{name}")
            self.assertEqual(len(self.load(f"in/{name}.json")), 2 * len(ascend_events(0)))

    def test_10_items_ignore_case_and_blanks(self):
        self.files(ascend_events(0) + named("Communication", 9))
        names = self.processes(self.merge("--items", "python,  CANN , HCCL"))
        self.assertCountEqual(names.values(), ["Python_0", "CANN_0", "Communication_0"])

    def test_11_an_item_may_be_absent_from_some_inputs(self):
        self.files(ascend_events(0), ascend_events(1) + named("HCCL", 9))
        names = self.processes(self.merge("--items", "CANN,Communication"))
        self.assertCountEqual(names.values(), ["CANN_0", "CANN_1", "HCCL_1"])
        self.assertRegex(self.refused("--items", "CANN,CNN", expect=2), '(?s)"CNN".*Python, HCCL')

    def test_11_an_item_of_the_old_manual_may_be_absent_from_all(self):
        self.files(ascend_events(0))
        self.assertEqual(list(self.processes(self.merge("--items", "CANN,PTA")).values()), ["CANN_0"])
        self.assertIn('no input has a process "PTA"', self.done.stderr)
        self.assertIn('"PTA"', self.refused("--items", "PTA", expect=2))

    def test_12_twin_and_unnamed_processes_are_kept(self):
        spans = [span(name, 1, 1, pid) for name, pid in zip("abcd", (1, 2, 3, "Spans"))]
        self.files(spans + named("CANN", 1) + named("CANN", 2))
        events = self.merge()
        expected = {"a": "CANN_0", "b": "CANN_0", "c": "3_0", "d": "Spans_0"}
        self.assertEqual(self.placed(events), expected)
        self.assertEqual(len(self.processes(events)), 4)
        self.assertEqual(set(self.placed(self.merge("--items", "CANN"))), {"a", "b"})

    def test_13_half_flows_are_dropped(self):
        self.files(ascend_events(0))
        events = self.merge("--items", "CANN,Ascend Hardware")
        flows = [(e["ph"], e["name"]) for e in events if "id" in e]
        self.assertEqual(flows, [("s", "launch"), ("f", "launch")])

    def test_14_ordinary_variants_are_accepted(self):
        events = [{"ph": "X", "name": "bare", "ts": 1, "dur": 1}, point("s", "0x1f", 1, 0)]
        self.prof("PROF_1", "1", {"timeline/msprof.json": {"traceEvents": events}})
        self.prof("PROF_2", "0", {"timeline/msprof.json": ascend_events(0)})
        self.prof("PROF_3", 2, {})
        merged = self.merge("--type", "e2e", "--rank", "0-1")
        self.assertEqual(self.placed(merged)["bare"], "Process_1")
        self.assertEqual([e["id"] for e in merged if e["ph"] == "s"], [1, 2, 3])
        self.assertIn("PROF_3 is left out: it has no timeline", self.done.stderr)

    def test_15_array_may_lack_its_bracket(self):
        self.write("in/t.json", json.dumps(ascend_events(0))[:-1] + ",\n")
        self.assertEqual(len(self.merge()), len(ascend_events(0)))
        self.assertEqual(self.done.stderr, "")

    def test_16_every_kind_of_id_is_rewritten(self):
        events = [point(phase, 0, 1, 1) for phase in "stfben"]
        events.append(span("bound", 1, 1, 1, bind_id="0x0", flow_out=True))
        events.append({"ph": "b", "ts": 1, "pid": 1, "id2": {"global": 0}})
        events.append({"ph": "b", "ts": 1, "pid": 1, "id2": {"local": "0x7"}})
        self.files(events, events)
        ids = [e.get("id") or e.get("bind_id") or e.get("id2") for e in self.merge() if "ts" in e]
        expected = [[n] * 7 + [{"global": n}, {"local": "0x7"}] for n in (1, 2)]
        self.assertEqual(ids, expected[0] + expected[1])

    def test_17_numbers_keep_their_text(self):
        rest = '"ts":1736408883700059.821, "dur": 1.50e3,"args":{"n":0.10,"t":"\\u4e2d文"}}'
        self.write("in/t.json", '[{"ph":"X","name":"a","pid":1,' + rest + "]")
        self.merge()
        self.assertIn(rest, (self.dir / "merged.json").read_text(encoding="utf-8"))

    def test_18_output_names(self):
        self.files(ascend_events(0))
        for given, written in (
            ("o.json", "o.json"),
            ("p", "p.json"),
            ("dir/", "dir/merged.json"),
            ("new/er/first", "new/er/first.json"),
            ("new", "new/merged.json"),
            ("z.json.gz", "z.json.gz"),
        ):
            self.moeflow("merge", "-i", "in", "-o", given)
            self.assertEqual(len(self.load(written)), len(ascend_events(0)))
        self.assertFalse((self.dir / "o.json.json").exists())

    def test_19_failures_have_a_status_and_leave_nothing(self):
        self.files(ascend_events(0), ascend_events(1))
        self.assertRegex(self.refused("--rank", "1-3", expect=2), "(?s)no rank 2-3.*are 0-1")
        self.assertIn("not a list of numbers", self.refused("--rank", "one", expect=2))
        self.assertIn('"GPU"', self.refused("--items", "GPU", "-o", "new/x", expect=2))
        self.assertIn("cannot write", self.refused("-o", "in/t0.json/x", expect=1))
        self.assertIn("no timeline of type e2e", self.refused("--type", "e2e", expect=1))
        earlier = self.merge()
        for damage in ("", "not JSON", '[{"ph": "X", ?', '{"traceEvents": 3}'):
            self.write("in/t1.json", damage)
            self.assertIn("t1.json", self.refused(expect=1))
            self.assertEqual(self.load(), earlier)


class Inputs(MergeCase):
    def test_e2e_takes_the_timeline_below_a_pytorch_profile(self):
        self.pytorch_rank(4)
        timeline = {f"{OUTPUT}/msprof_20250101000000.json": ascend_events("e2e")}
        self.prof("rank4_ascend_pt/PROF_1", -1, timeline)
        self.assertEqual(self.placed(self.merge())["op 4"], "Python_4")
        self.assertEqual(self.placed(self.merge("--type", "e2e"))["op e2e"], "Python_4")

    def test_devices_with_their_own_timelines_are_ranks(self):
        for device in (0, 1):
            folder = f"in/node/PROF_1/device_{device}"
            self.write_json(f"{folder}/info.json.{device}", {"rank_id": 8 + device})
            self.write_json(f"{folder}/timeline/msprof_{device}_1.json", ascend_events(device))
        placed = self.placed(self.merge("--type", "e2e"))
        self.assertEqual((placed["op 0"], placed["op 1"]), ("Python_8", "Python_9"))

    def test_kineto_ranks_are_read_before_or_after_the_events(self):
        rank = {"distributedInfo": {"rank": 5}}
        labels = {"ph": "M", "name": "process_labels", "pid": 0, "args": {"labels": "GPU 0"}}
        events = [span("k5", 1, 1, 0), span("op", 1, 1, 7), *named("py", 0), labels]
        self.write_json("in/a/x.pt.trace.json", {"schemaVersion": 1, "traceEvents": events, **rank})
        other = {"distributedInfo": {"rank": 2}, "traceEvents": [span("k2", 1, 1), labels]}
        self.write("in/b/y.json.gz", gzip.compress(json.dumps(other).encode()))
        placed = self.placed(self.merge("--items", "gpu 0"))
        self.assertEqual(list(placed.items()), [("k2", "0_2"), ("k5", "py_5")])
        self.assertIn("no timeline was found for rank 3-4", self.done.stderr)

    def test_named_files_keep_their_order_and_one_failure_fails_all(self):
        self.files([span("a", 1, 1)], [span("b", 1, 1)])
        self.moeflow("merge", "in/t1.json", "in/t0.json")
        self.assertEqual(self.placed(self.load()), {"b": "0_0", "a": "0_1"})
        (self.dir / "empty").mkdir()
        self.assertIn("empty gives no timeline", self.refused("empty", expect=1))

    def test_a_rank_in_the_name_counts_unless_only_positions_fit(self):
        for rank in (4, 7):
            self.write_json(f"in/rank{rank}.json", [span(f"k{rank}", 1, 1)])
        self.assertEqual(self.placed(self.merge()), {"k4": "0_4", "k7": "0_7"})
        for flags in ((), ("--type", "custom")):
            self.assertEqual(self.placed(self.merge("--rank", 7, *flags)), {"k7": "0_7"})
            self.assertEqual(self.placed(self.merge("--rank", 1, *flags)), {"k7": "0_1"})
            self.assertIn("numbered by position", self.done.stderr)
        self.assertEqual(self.placed(self.merge("--type", "custom")), {"k4": "0_0", "k7": "0_1"})
        self.assertIn("the ranks found are 4, 7", self.refused("--rank", 5, expect=2))

    def test_standard_input_is_a_rank(self):
        self.moeflow("merge", "-", "--align", stdin=json.dumps(ascend_events(0)))
        self.assertEqual(self.placed(self.load())["task 0"], "Ascend Hardware_0")

    def test_an_input_is_never_replaced(self):
        self.files(ascend_events(0), ascend_events(1))
        self.assertIn("would replace an input", self.refused("-o", "in/t1", expect=2))
        self.assertEqual(self.load("in/t1.json"), ascend_events(1))

    def test_damage_becomes_strict_json(self):
        events = (
            b'{"ph":"X","name":"say "hi"","pid":1,"ts":1,"dur":1}',
            b'{"ph":"X","name":"\xff\\q\t","pid":1,"ts":1,"dur":1,"args":{"v":nan}}',
            b'{"ph":"X","name":"commas","pid":1,"ts":1,"dur":1,"args":{"v":[1,],},}',
            b'{"ph":"X","name":"zeros","pid":01,"ts":007,"dur":1}',
            b'{"ph":"X","name":"cut","pid":1,"ts":1,"du',
        )
        self.write("in/t.json", b"\xef\xbb\xbf[" + b",".join(events))
        placed = self.placed(self.merge())
        self.assertEqual(placed, dict.fromkeys(['say "hi"', "\ufffd\\q\t", "commas", "zeros"], "1_0"))
        self.assertIn("truncated", self.done.stderr)

    def test_what_is_not_merged_is_said(self):
        self.write_trace("in/a.json", [span("a", 1, 1)], stackFrames={"1": {"name": "main"}})
        self.write_json("in/b.json", [])
        self.write_json("in/settings.json", {"lr": 1})
        self.merge()
        for warning in ('"stackFrames"', "b.json has no events", "settings.json is left out"):
            self.assertIn(warning, self.done.stderr)


class Output(MergeCase):
    def test_layers_are_grouped_by_rank_or_by_layer(self):
        self.files(ascend_events(0), ascend_events(1))
        layers = ("Python", "CANN", "Ascend Hardware")
        by_rank = [f"{layer}_{rank}" for rank in "01" for layer in layers]
        by_layer = [f"{layer}_{rank}" for layer in layers for rank in "01"]
        self.assertEqual(self.shown_order(self.merge()), by_rank)
        self.assertEqual(self.shown_order(self.merge("--group-by", "layer")), by_layer)

    def test_mode_notice_link_and_standard_output(self):
        self.files(ascend_events(0))
        self.merge()
        self.assertEqual(stat.S_IMODE((self.dir / "merged.json").stat().st_mode) & ~0o640, 0)
        self.assertNotIn("replaced", self.done.stdout)
        self.merge()
        self.assertIn("The existing merged.json is replaced", self.done.stdout)
        self.assertEqual(sorted(os.listdir(self.dir)), ["in", "merged.json"])
        printed = self.moeflow("merge", "in", "-o", "-").stdout
        self.assertEqual(printed, (self.dir / "merged.json").read_text())
        self.assertEqual(self.moeflow("merge", "in", "-o", "-", "--items", "x", expect=2).stdout, "")
        (self.dir / "link.json").symlink_to("merged.json")
        self.assertIn("symbolic link", self.refused("-o", "link", expect=2))

    def test_many_blocks_give_the_same_file_on_any_threads(self):
        rng = random.Random(5)
        events = []
        for i in range(9000):
            decoy = '},{"ph":"X","pid":3,"name":"decoy"}' * rng.randrange(2)
            args = {"list": [{"ph": "X", "pid": 4}, {"ph": "s", "id": 1}], "text": decoy}
            events += [span(f"e{i}", i, 1, rng.randrange(3), args=args), point("s", i // 2, i, 1)]
        self.files(events)
        self.moeflow("merge", "in", "--jobs", "4", "-o", "four.json.gz")
        merged = self.merge("--jobs", "1")
        self.assertEqual(self.load("four.json.gz"), merged)
        old_pids = {pid: int(name[0]) for pid, name in self.processes(merged).items()}
        for event in merged:
            event["pid"] = old_pids[event["pid"]]
            if "id" in event:
                event["id"] -= 1
        self.assertTrue([e for e in merged if e["ph"] != "M"] == events)


class Clocks(MergeCase):
    @staticmethod
    def job(rank, skew_us, groups, first=0):
        """Collectives that start apart and end together, but for the rank's clock."""
        events = [span(f"mark {rank}", str(EPOCH_US + skew_us), 1, 1)]
        for group in groups:
            for i in range(first, 9):
                wait = 100 + 3000 * ((rank + i) % 3)
                end = EPOCH_US + skew_us + 10_000 * (i + 1) + group
                events.append(span(f"hcom_allReduce__{group}_{i}_1", str(end - wait), wait, 2))
                events.append(span(f"hcom_send__{group}_{i}_1", str(end + 777 * rank), 5, 2))
        return events

    def marks(self, *flags):
        starts = self.starts(self.merge(*flags))
        return [ts - EPOCH_US for name, ts in starts.items() if name.startswith("mark")]

    def test_alignment_is_off_by_default_and_reaches_through_groups(self):
        self.files(
            self.job(0, 0, [101]),
            self.job(1, -250_000, [202], first=4),
            self.job(2, 5000, [101, 202]),
            self.job(3, 60, [101]),
            self.job(4, 900, [303]),
        )
        self.assertEqual(self.marks(), [0, -250_000, 5000, 60, 900])
        self.assertEqual(self.marks("--align"), [0, 0, 0, 60, 900])
        self.assertIn("Rank 1 is shifted by +250", self.done.stdout)
        self.assertIn("rank 4 cannot be aligned", self.done.stderr)

    def kineto(self, skew_us, steps, jitter_us=0):
        rng = random.Random(skew_us)
        events = [span("mark " + str(skew_us), skew_us, 1)]
        for step in steps:
            start = skew_us + 100_000 * step
            events.append(span(f"ProfilerStep#{step}", start, 100_000, 9, cat="user_annotation"))
            for i in range(5):
                ts = start + 15_000 * (i + 1) + rng.randint(-jitter_us, jitter_us)
                events.append(span("ncclDevKernel_AllReduce", ts, 500, cat="kernel"))
        return events

    def test_nccl_kernels_match_by_step_when_the_captures_differ(self):
        self.files(self.kineto(1, [3, 4, 5]), self.kineto(40_001, [4, 5, 6]))
        self.assertEqual(self.starts(self.merge("--align"))["mark 40001"], 1)

    def test_a_skewed_modelled_job_is_aligned_to_its_true_times(self):
        model = [sys.executable, harness.ROOT / "tests/model/ep_job.py", "--ranks", 3]
        model += ["--shift-steps", 1]
        forms = ("kineto --fused", "kineto --no-fused", "ascend --no-fused --relative-names")
        for number, form in enumerate(forms):
            times = []
            for skew_us, flags in ((0.001, []), (300_000, ["--align"])):
                job = f"job{number}-{skew_us}"
                self.run_program(*model, "--output", job, "--skew-us", skew_us, "--form", *form.split())
                self.moeflow("merge", job, "--common-origin", *flags)
                times.append([decimal.Decimal(e["ts"]) for e in self.load() if e["ph"] == "X"])
            with self.subTest(form):
                self.assertLess(max(abs(a - b) for a, b in zip(*times, strict=True)), 20)

    def test_graph_mode_operators_align(self):
        def timeline(skew_us):
            ops = [span("Default/AllReduce-op7_0", skew_us + 900 * i, 50) for i in range(1, 5)]
            return [span(f"mark {skew_us}", skew_us, 1), *ops]

        self.files(timeline(1), timeline(3001))
        self.assertEqual(self.starts(self.merge("--align"))["mark 3001"], 1)

    def test_scattered_collectives_shift_nothing(self):
        self.files(self.kineto(1, [3, 4, 5]), self.kineto(2001, [3, 4, 5], jitter_us=6000))
        self.assertEqual(self.starts(self.merge("--align"))["mark 2001"], 2001)
        self.assertIn("rank 1 is not aligned", self.done.stderr)

    def test_offsets_and_origin_are_exact(self):
        self.files(*(self.job(rank, 0, []) for rank in range(3)))
        offsets = ("--offsets", "0=+1ns,1-2=-1.5ms")
        self.assertEqual(self.marks(*offsets), [decimal.Decimal("0.001"), -1500, -1500])
        times = [e["ts"] for e in self.merge(*offsets, "--common-origin") if "ts" in e]
        self.assertEqual(times, ["1500.001", "0.0", "0.0"])
        self.assertIn("not an offset", self.refused("--offsets", "1=5", expect=2))
        self.assertIn("no rank 7", self.refused("--offsets", "7=5us", expect=2))

    def test_kineto_base_times(self):
        self.write_trace("in/a.json", [span("a", 10, 1)], baseTimeNanoseconds=5_000_000)
        self.write_trace("in/b.json", [span("b", 10, 1)], baseTimeNanoseconds=7_000_000)
        self.assertEqual(self.starts(self.merge()), {"a": 10, "b": 10})
        self.assertIn("baseTimeNanoseconds", self.done.stderr)
        self.assertEqual(self.starts(self.merge("--common-origin")), {"a": 0, "b": 2000})


class Cuts(MergeCase):
    def test_window_keeps_what_overlaps_it_and_whole_pairs(self):
        def mark(phase, name, ts):
            return {"ph": phase, "name": name, "ts": ts, "pid": 1, "tid": 1}

        first = [span("before", 1000, 100), span("into", 1090, 20), span("after", 1200, 5)]
        first += [mark("E", "outer", 1900), mark("B", "outer", 1001)]
        first += [mark("B", "early", 1002), mark("E", "early", 1003)]
        first += [mark("C", "out", 1099), mark("C", "in", 1100)]
        first += [point("s", 1, 1050, 0, "cut"), point("f", 1, 1150, 0, "cut")]
        first += [point("s", 2, 1110, 0, "whole"), point("f", 2, 1150, 0, "whole")]
        self.files(first, [span("late start", 1150, 1), span("too late", 1290, 1)])
        kept = [e["name"] for e in self.merge("--window", "100us:200us") if e["ph"] != "M"]
        self.assertEqual(kept, ["into", "outer", "outer", "in", "whole", "whole", "late start"])
        self.assertIn("left out as asked: 8", self.done.stdout)
        self.assertIn("chosen time", self.refused("--window", "1s:2s", expect=2))

    def test_a_step_includes_the_device_work_that_it_launched(self):
        events = []
        for step in (7, 8, 9):
            start = 100 * step
            events += [span(f"ProfilerStep#{step}", start, 100, 1), span(f"op{step}", start, 9, 1)]
            events += [point("s", step, start + 5, 1), point("f", step, start + 130, 2)]
            events.append(span(f"task{step}", start + 130, 40, 2))
        self.files(events, events[:5])
        merged = self.merge("--step", "8")
        self.assertEqual(list(self.starts(merged)), ["task7", "ProfilerStep#8", "op8", "task8"])
        self.assertEqual([e["ts"] for e in merged if "id" in e], [805, 930])
        self.assertIn("rank 1 has no step 8", self.done.stderr)
        self.assertIn("the steps found are 7-9", self.refused("--steps", "3", expect=2))
