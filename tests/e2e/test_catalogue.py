"""The catalogue in config/kernels: every example gets the answer of its own entry."""

import re

import ascend_model as ascend
import device_case as made
import harness
import yaml
from device_case import Trace

FOLDER = harness.ROOT / "config" / "kernels"
FILES = {path.stem: yaml.safe_load(path.read_text()) for path in FOLDER.glob("*.yaml")}
ORDER = FILES.pop("order")
SUBJECTS = ("op", "name", "range", "collective")
SECTIONS = ("kernels", "communication", "graph_launches", "syncs", "stream_waits", "serving_steps")


def entries(naming, section):
    return [entry for stem in ORDER[naming] for entry in FILES[stem].get(section, [])]


def examples(entry):
    return [each if isinstance(each, dict) else {"name": each} for each in entry["examples"]]


def as_profile_rule(entry, stage):
    rule = {key: entry[key] for key in SUBJECTS if key in entry} | {"stage": stage}
    if "unless" in entry:
        rule["op"] = f"^(?!.*(?:{entry['unless']})).*(?:{entry['op']})"
    return rule


class Form(harness.TestCase):
    def test_every_file_is_tried(self):
        self.assertEqual({stem for stems in ORDER.values() for stem in stems}, set(FILES))

    def test_every_entry_has_a_source_and_an_example(self):
        for library in FILES.values():
            for entry in (entry for section in SECTIONS for entry in library.get(section, [])):
                self.assertTrue(entry.get("source") and entry.get("examples"), entry)


class Kernels(made.Case):
    def write_tasks(self, naming, tasks):
        if naming == "ascend":
            kernels = [ascend.Kernel(t["name"], t["name"], 10_000 * n, 5_000) for n, t in enumerate(tasks)]
            return ascend.Profile([], kernels).write_csv(self.dir / "kernel_details.csv")
        trace = Trace()
        for number, task in enumerate(tasks):
            start = 10 + 10 * number
            if "range" in task:
                trace.host(task["range"], start - 1, 8)
            if naming == "cpu":
                is_gloo = task["name"].startswith("gloo:")
                trace.host(task["name"], start, 5, cat="user_annotation" if is_gloo else "cpu_op", tid=made.HOST + is_gloo)
                continue
            args = {"Collective_name": task["collective"]} if "collective" in task else {}
            trace.kernel(task["name"], start, 5, call=trace.launch(start), **args)
        return trace

    def classify(self, naming, tasks, profile=None):
        """The kind and the stage of each task."""
        source = self.write_tasks(naming, tasks)
        flags = ["--profile", self.write_json("own.yaml", {"extends": "gpu-moe", "device": profile})] if profile else []
        query = "SELECT kind, stage FROM device_tasks ORDER BY start_ns"
        path = self.save(source) if isinstance(source, Trace) else source
        lines = self.moeflow("query", path, "--sql", query, *flags).stdout.splitlines()
        return [tuple(line.split(",")) for line in lines[1:]]

    def check_examples(self, naming, listed, kind_by_default="compute"):
        owners = [(number, task) for number, entry in enumerate(listed) for task in examples(entry)]
        tasks = [task for _, task in owners]
        # A profile with the same patterns and a stage for each tells which entry fits first.
        rules = [as_profile_rule(entry, str(number)) for number, entry in enumerate(listed)]
        firsts = self.classify(naming, tasks, {"compute_stages": rules, "communication_stages": rules})
        astray = [(task, got) for (n, task), (_, got) in zip(owners, firsts, strict=True) if got != str(n)]
        self.assertEqual(astray, [])
        for (number, task), (kind, stage) in zip(owners, self.classify(naming, tasks), strict=True):
            entry = listed[number]
            expected = task.get("stage", entry.get("stage", "collective"))
            self.assertEqual(kind, entry.get("kind", kind_by_default), task)
            by_neighbours = expected in ("around_experts", "as_next")
            self.assertIn(stage, ("dispatch", "combine", "collective") if by_neighbours else (expected,), task)

    def test_gpu_examples(self):
        self.check_examples("gpu", entries("gpu", "kernels"))
        self.check_examples("gpu", entries("gpu", "communication"), "comm")

    def test_ascend_examples(self):
        self.check_examples("ascend", entries("ascend", "kernels"))
        self.check_examples("ascend", entries("ascend", "communication"), "comm")

    def test_cpu_examples(self):
        self.check_examples("cpu", FILES["pytorch-operators"]["kernels"])

    def test_cpu_operators_by_their_words(self):
        expected = {
            "aten::scaled_dot_product_attention": "attention",
            "autograd::engine::evaluate_function: ScaledDotProductFlashAttentionForCpuBackward0": "attention",
            "aten::topk": "routing",
            "aten::layer_norm": "norm",
            "autograd::engine::evaluate_function: SiluBackward0": "activation_quant",
            "aten::conv2d": "convolution",
            "_AllToAll": "other",
        }
        found = self.classify("cpu", [{"name": name} for name in expected])
        self.assertEqual(dict(zip(expected, found)), {name: ("compute", stage) for name, stage in expected.items()})

    def test_a_word_inside_another_or_in_a_namespace_says_nothing(self):
        expected = {
            "void flashinfer::PackBitsKernel<0>(bool*)": "other",
            "_rows_noquant_kernel": "other",
            "void deep_gemm::set_up<1>(int*)": "other",
            "small_reduce_kernel": "other",
            "triton_poi_fused_all_reduce_mul_silu_1": "activation_quant",
            "void ck_tile::kentry<2, ck_tile::FmhaFwdKernel<int>, int>(int)": "attention",
            "std::enable_if<!T7, void>::type internal::gemvx::kernel<int, (bool)0>(T13)": "dense_matmul",
        }
        found = self.classify("gpu", [{"name": name} for name in expected])
        self.assertEqual(dict(zip(expected, found)), {name: ("compute", stage) for name, stage in expected.items()})

    def test_a_profile_is_tried_first(self):
        names = ["my_ns::dispatch_all(int)", "my_ring", "local_allreduce_gemm", made.ATTENTION, made.DISPATCH]
        profile = {
            "fused_comm": "my_ns::",
            "comm": "my_ring",
            "p2p": "ring",
            "compute": "^local_",
            "compute_stages": [{"stage": "mine", "op": "flash|deep_ep"}],
        }
        self.assertEqual(
            self.classify("gpu", [{"name": name} for name in names], profile),
            [
                ("fused_comm", "dispatch"),
                ("p2p", "collective"),
                ("compute", "dense_matmul"),
                ("compute", "mine"),
                ("fused_comm", "dispatch"),
            ],
        )


class HostNames(made.Case):
    def test_serving_steps(self):
        marks = [mark for entry in entries("gpu", "serving_steps") for mark in examples(entry)]
        trace = Trace()
        for mark in marks:
            trace.step(mark["name"])
        self.analyze(trace)
        self.assertEqual(
            [(row["mode"], row["batch"], row["tokens"]) for row in self.read_csv("steps.csv")],
            [(mark["mode"], str(mark["batch"]), str(mark.get("tokens", ""))) for mark in marks],
        )

    def test_each_graph_launch_is_a_step(self):
        calls = [call for entry in entries("gpu", "graph_launches") for call in entry["examples"]]
        trace = Trace()
        for call in calls:
            first = len(trace.events)
            trace.step(graph=True)
            trace.events[first]["name"] = call
        self.analyze(trace)
        self.assertEqual(self.column("steps.csv", "origin"), ["graph_launches"] * len(calls))

    def test_a_gap_names_the_call_that_waited(self):
        syncs = [call for entry in entries("gpu", "syncs") for call in entry["examples"]]
        trace = Trace()
        for number, call in enumerate([*syncs, "cudaStreamWaitEvent", "cudaEventQuery", "last"]):
            start = 100 + 100 * number
            trace.kernel("gemm", start, 50, call=trace.launch(start - 1))
            trace.host(call, start + 10, 41, cat="cuda_runtime")
        self.analyze(trace)
        self.assertCountEqual(self.column("idle_gaps.csv", "sync"), [*syncs, "", ""])

    def test_ascend_calls_fit_their_patterns(self):
        for section in ("graph_launches", "syncs", "stream_waits"):
            for entry in entries("ascend", section):
                for name in entry["examples"]:
                    self.assertRegex(name, re.compile(entry["name"]))
