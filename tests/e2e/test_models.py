"""The trace generators: other tests trust their formats and their truth, so check both."""

import collections
import decimal
import json
import pickletools
import statistics
import struct
import zipfile

import harness

Interval = collections.namedtuple("Interval", "rank core_type core_id label start end")
SMALL = ("--ranks", 3, "--cubes", 6, "--width", 1024, "--hidden", 2048)
STATUS_WAIT = "gmm2-combine combine-wait-status"


def timed_events(path):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] != "M"]


def intervals(path):
    events = timed_events(path)
    return [
        Interval(
            *(begin["args"][key] for key in ("rank_id", "core_type", "core_id")),
            begin["name"].split(" [")[0],
            begin["ts"],
            end["ts"],
        )
        for begin, end in zip(events[::2], events[1::2])
    ]


def mean_by(found, label, key="rank"):
    lengths = collections.defaultdict(list)
    for item in found:
        if item.label == label:
            lengths[getattr(item, key)].append(item.end - item.start)
    return {value: statistics.mean(each) for value, each in lengths.items()}


class MoeModel(harness.TestCase):
    def model(self, *flags):
        path, truth = self.model_moe("trace.json", *SMALL, *flags)
        return intervals(path), truth

    def test_layout_is_that_of_the_collector(self):
        for dialect in ("lean", "rich"):
            path, _ = self.model_moe("trace.json", *SMALL, "--dialect", dialect)
            trace = json.loads(path.read_text())
            self.assertTrue(path.read_text() == json.dumps(trace, indent=2))
            self.assertEqual(trace["otherData"]["total_events"], len(timed_events(path)))

    def test_the_seed_fixes_the_trace(self):
        self.assertEqual(self.model("--seed", 5), self.model("--seed", 5))
        self.assertNotEqual(self.model("--seed", 5), self.model("--seed", 6))

    def test_cost_is_the_difference_between_two_traces(self):
        healthy, _ = self.model()
        for kind in ("late-rank", "hot-expert", "slow-core", "slow-device", "slow-sender"):
            with self.subTest(kind):
                faulty, truth = self.model("--cause", f"{kind},rank=1,cost=25%")
                wall_us = max(item.end for item in faulty)
                cost_us = wall_us - max(item.end for item in healthy)
                # The trace hides the start skew, which is at most 3.2 us.
                self.assertAlmostEqual(truth["wall_us"], wall_us, delta=3.3)
                self.assertAlmostEqual(truth["causes"][0]["cost_us"], cost_us, delta=3.3)
                self.assertTrue(0.25 <= truth["causes"][0]["cost_share"] < 0.35, truth)

    def test_the_straggler_waits_least_for_the_status(self):
        for kind in ("hot-expert", "slow-core", "slow-device"):
            waits = mean_by(self.model("--cause", f"{kind},rank=2")[0], STATUS_WAIT)
            self.assertLess(5 * waits[2], min(waits[0], waits[1]), kind)

    def test_a_late_rank_waits_least_for_the_counts(self):
        found, _ = self.model("--cause", "late-rank,rank=1,delay=100")
        waits = mean_by(found, "dispatch-gmm1 recv-count")
        self.assertLess(waits[1] + 90, min(waits[0], waits[2]))

    def test_a_slow_sender_holds_one_core_index_on_every_rank(self):
        found, _ = self.model("--cause", "slow-sender,rank=2")
        for rank in range(3):
            on_rank = [item for item in found if item.rank == rank]
            waits = mean_by(on_rank, "dispatch-gmm1 recv-token-calc", "core_id")
            self.assertEqual(max(waits, key=waits.get), 2)

    def test_variants_have_their_labels(self):
        usual = {item.label for item in self.model()[0]}
        for flags, gained, lost in [
            (["--no-shared"], "gmm2-combine combine-recv", "gmm2-combine shared-gmm2"),
            (["--experts", 1], "dispatch process", "dispatch-gmm1 recv-count"),
            (["--early-gmm2"], "gmm2-combine wait quant", "dispatch-gmm1 sync"),
        ]:
            labels = {item.label for item in self.model(*flags)[0]}
            self.assertIn(gained, labels - usual)
            self.assertIn(lost, usual - labels)

    def test_odd_vector_cores_send_in_two_group_mode(self):
        found, truth = self.model("--groups", 2, "--cause", "slow-core,group=vector_send,unit=3")
        senders = {(item.core_type, item.core_id) for item in found if item.label == STATUS_WAIT}
        self.assertEqual(senders, {(1, core_id) for core_id in range(1, 12, 2)})
        self.assertEqual(truth["causes"][0]["subject"]["core_id"], 7)

    def test_raw_buffers_hold_the_records_of_the_trace(self):
        trace, _ = self.model_moe("trace.json", *SMALL, "--dialect", "rich")
        folder, _ = self.model_moe("raw", *SMALL, "--format", "raw")
        with zipfile.ZipFile(folder / "rank001.pt") as archive:
            opcodes = [op.name for op, _, _ in pickletools.genops(archive.read("rank001/data.pkl"))]
            row = struct.unpack_from("<2048q", archive.read("rank001/data/2"), 4 * 2048 * 8)
        self.assertEqual(opcodes.count("BINPERSID"), 3)
        expected = sorted(
            (event["args"]["raw_timestamp"], int(event["args"]["combined_id"], 16))
            for event in timed_events(trace)
            if (event["pid"], event["tid"]) == (1, "type2_core004")
        )
        self.assertEqual([(row[2046 - i], row[1 + i]) for i in range(row[0] - 1)], expected)
        points = self.read_json(folder / "point_map.json")["points"]
        self.assertEqual(points[str(row[1])]["label"], "processing")

    def test_sglang_has_the_cause_in_the_chosen_launches(self):
        flags = ("--format", "sglang", "--launches", 7, "--warmup", 2)
        folder, truth = self.model_moe("sg", *SMALL, *flags, "--cause", "slow-device,every=2")
        spans = [
            event
            for event in timed_events(folder / "rank1" / "trace_view.json")
            if event["name"] == "fused_deep_moe_launch" and not event["args"]["is_warmup"]
        ]
        shortest_us = min(span["dur"] for span in spans)
        slow = [span["args"]["launch_id"] for span in spans if span["dur"] > 1.2 * shortest_us]
        self.assertEqual(slow, [2, 4, 6])
        self.assertEqual(truth["causes"][0]["launches"], slow)

    def test_refuses_what_it_cannot_model(self):
        model = (harness.MODEL_MOE, "--output", "trace.json")
        self.run_program(*model, "--cause", "slow-core,rank=4", expect=2)
        self.run_program(*model, "--ranks", 1, "--cause", "late-rank", expect=3)


class KinetoModel(harness.TestCase):
    def test_totals_and_links_are_right(self):
        done = self.run_program(harness.MODEL_KINETO, "--output", "k.json", "--intervals", 5000)
        truth = json.loads(done.stdout)
        trace = json.loads((self.dir / "k.json").read_text(), parse_float=decimal.Decimal)
        spans = [event for event in trace["traceEvents"] if event["ph"] == "X"]
        self.assertEqual(truth["intervals"], len(spans))
        self.assertAlmostEqual(len(spans), 5000, delta=7)
        self.assertEqual(truth["sum_ns"], sum(span["dur"] for span in spans) * 1000)
        launch_times = {
            span["args"]["correlation"]: span["ts"]
            for span in spans
            if span["name"] == "cudaLaunchKernel"
        }
        kernels = [span for span in spans if span["cat"] == "kernel"]
        self.assertEqual(truth["kernels"], len(kernels))
        for kernel in kernels:
            self.assertLess(launch_times[kernel["args"]["correlation"]], kernel["ts"])
