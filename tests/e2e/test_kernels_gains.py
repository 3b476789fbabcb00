"""Shapes for kernels inside graphs, and the gains that can be expected. All inputs are made."""

import json
import sqlite3

import harness
from kernel_case import KernelCase, ascend_row, raw_page

BF16 = "c10::BFloat16"
UP, DOWN = "_matmul_ogs_NNT_bf16xbf16xmxfp4_16x128x256x1_swiglu", "_matmul_ogs_NNT_bf16xbf16xmxfp4_16x128x256x1"
LAYERS, HIDDEN, WIDTH, EXPERTS, TOP_K = 4, 2048, 1024, 16, 2
H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3", "numSms": 132}
CONFIG = {"hidden_size": HIDDEN, "moe_intermediate_size": WIDTH, "num_experts": EXPERTS, "num_experts_per_tok": TOP_K,
          "num_attention_heads": 16, "num_key_value_heads": 4, "head_dim": 128}  # fmt: skip


def inputs(dims, types=None, values=None):
    return {"Input Dims": dims, "Input type": types or [BF16] * len(dims), "Concrete Inputs": values or [""] * len(dims)}


def layer(tokens, down_us):
    """Operators with their inputs, and the kernels of each: name, microseconds and blocks."""
    return [
        ("aten::mm", inputs([[tokens, HIDDEN], [HIDDEN, 3072]]), [("nvjet_qkv", 12, 24)]),
        ("my::attend", inputs([[tokens, 16, 128]]), [("flash_fwd_kernel", 20, 32)]),
        ("aten::mm", inputs([[tokens, 2048], [2048, HIDDEN]]), [("nvjet_out", 9, 16)]),
        ("aten::mm", inputs([[tokens, HIDDEN], [HIDDEN, EXPERTS]]), [("nvjet_small", 4, 1)]),
        ("TopK", inputs([[tokens, EXPERTS], []], [BF16, "Scalar"], ["", str(TOP_K)]), [("_topk_forward", 3, 1)]),
        ("vllm::moe_forward", inputs([[tokens, HIDDEN], [tokens, EXPERTS]]),
         [(UP, 100, 20 * 2 * WIDTH // 128), (DOWN, down_us, 20 * HIDDEN // 128)]),
    ]  # fmt: skip


def host_calls(calls, start=0, names_kernels=False):
    events, kernels = [], []
    for op, shapes, launched in calls:
        events.append(harness.span(op, start, 2 * len(launched) + 1, 1, 1, cat="cpu_op", args=shapes))
        for name, us, blocks in launched:
            args = {"correlation": start + 1, **({"kernel": name, "grid": [blocks, 1, 1]} if names_kernels else {})}
            events.append(harness.span("cudaLaunchKernel", start + 1, 1, 1, 1, cat="cuda_runtime", args=args))
            kernels.append((name, us, blocks, start + 1))
            start += 2
        start += 2
    return events, kernels


def on_stream(kernels, start=1000):
    events = []
    for name, us, blocks, correlation in kernels:
        args = {"correlation": correlation, "grid": [blocks, 1, 1], "stream": 7, "device": 0}
        events.append(harness.span(name, start, us, 0, 7, cat="kernel", args=args))
        start += us
    return events


def eager(calls):
    events, kernels = host_calls(calls)
    return events + on_stream(kernels)


def active_experts(tokens, local=EXPERTS):
    return local * (1 - (1 - TOP_K / EXPERTS) ** tokens)


class GainCase(KernelCase):
    def findings(self, rule="", folder=None):
        found = json.loads(((folder or self.out) / "findings.json").read_text())
        return [finding for finding in found if finding["rule"].startswith(rule)]

    def groups(self):
        return {row["name"]: row for row in self.read_csv("kernel_groups.csv")}


class Graphs(GainCase):
    def write_run(self, tokens=30, down_us=110, change=lambda kernels: kernels):
        _, kernels = host_calls(layer(tokens, down_us) * LAYERS)
        events = [
            harness.span(f"step[DECODE bs={tokens}]", 0, 50, 1, 1, cat="user_annotation"),
            harness.span("cudaGraphLaunch", 10, 5, 1, 1, cat="cuda_runtime", args={"correlation": 1}),
            *on_stream(change([(*kernel[:3], 1) for kernel in kernels])),
        ]  # fmt: skip
        return self.write_trace("run.json", events, deviceProperties=[H100])

    def write_capture(self, name, sizes, names_kernels=True, calls=None, device=H100):
        (self.dir / name).parent.mkdir(exist_ok=True)
        events = []
        for number, tokens in enumerate(sizes):
            start = 1000 * number
            events += host_calls(calls or layer(tokens, 0) * LAYERS, start + 5, names_kernels)[0]
            for call, at in (("Begin", start), ("End", start + 900)):
                events.append(harness.span(f"cudaStream{call}Capture", at, 1, 1, 1, cat="cuda_runtime"))
        return self.write_trace(name, events, deviceProperties=[device])

    def assert_experts(self, tokens, source, width=WIDTH, local=EXPERTS):
        rows, weights = tokens * TOP_K * local / EXPERTS, active_experts(tokens, local) * HIDDEN * width / 2
        up, down = self.groups()[UP], self.groups()[DOWN]
        self.assertEqual((int(up["flops"]), int(down["flops"])), (4 * rows * HIDDEN * width, 2 * rows * HIDDEN * width))
        self.assertAlmostEqual(int(up["bytes"]), 2 * weights + 2 * min(tokens, rows) * HIDDEN + 2 * rows * width, delta=2)
        self.assertAlmostEqual(int(down["bytes"]), weights + 2 * rows * (HIDDEN + width), delta=2)
        self.assertEqual((up["model_quality"], up["shapes_from"]), ("estimated", source))

    def test_the_smallest_graph_that_holds_the_step_gives_the_shapes(self):
        run = self.write_run()
        for names_kernels, how in ((True, "by name and order"), (False, "by their number and order")):
            with self.subTest(how):
                self.write_capture("capture_traces/graph_capture_rank_0.json", [64, 32, 16], names_kernels)
                self.kernels(run)
                self.assertIn(f"{7 * LAYERS} of {7 * LAYERS} kernels inside graphs", self.done.stdout)
                self.assertIn(how, self.done.stdout)
                self.assertEqual(self.groups()["nvjet_qkv"]["flops"], str(2 * 32 * HIDDEN * 3072))
                self.assert_experts(32, "graph_capture")

    def test_files_of_other_sizes_and_ranks_are_not_read(self):
        self.write_capture("graph_capture_profile/bs_32_rank0.json", [32])
        for name in ("bs_16_rank0", "bs_64_rank0", "bs_32_rank1"):
            self.write_capture(f"graph_capture_profile/{name}.json", [31], device={**H100, "numSms": 1})
        self.kernels(self.write_run())
        self.assert_experts(32, "graph_capture")

    def test_a_capture_in_the_folder_is_no_run(self):
        self.write_capture("capture_traces/graph_capture_rank_0.json", [32])
        self.write_run()
        self.kernels(self.dir)
        self.assertEqual(self.findings()[0]["rule"], "kernels.slow_kernel")
        self.assert_experts(32, "graph_capture")

    def test_branches_may_run_in_another_order(self):
        self.write_capture("graph_capture.json", [32])
        self.kernels(self.write_run(change=lambda kernels: [kernels[2], kernels[1], kernels[0], *kernels[3:]]))
        self.assertEqual(self.groups()["nvjet_out"]["input_dims"], "[[32, 2048], [2048, 2048]]")
        self.assertEqual(self.groups()["nvjet_out"]["count"], str(LAYERS))

    def test_pieces_with_equal_kernels_go_by_their_place(self):
        events, captured = [harness.span("step[DECODE bs=32]", 0, 90, 1, 1, cat="user_annotation")], []
        for place, columns in enumerate((64, 128)):
            call = ("aten::mm", inputs([[32, 256], [256, columns]]), [("gemm", 10, 1)])
            captured += host_calls([call], 100 * place + 5, True)[0]
            for name, at in (("Begin", 100 * place), ("End", 100 * place + 50)):
                captured.append(harness.span(f"hipStream{name}Capture", at, 1, 1, 1, cat="cuda_runtime"))
            events.append(harness.span("hipGraphLaunch", 10 + 10 * place, 5, 1, 1, cat="cuda_runtime", args={"correlation": place + 1}))
            events += on_stream([("gemm", 10, 1, place + 1)], 1000 + 100 * place)
        self.write_trace("graph_capture.json", captured)
        self.assert_cells(self.kernels(self.write_trace("run.json", events)), "flops", [(2 * 32 * 256 * 64,), (2 * 32 * 256 * 128,)])

    def test_an_uncertain_match_gives_no_shapes(self):
        cases = {
            "a kernel is missing": ([32], True, lambda kernels: kernels[1:]),
            "the step is larger": ([16], True, lambda kernels: kernels),
            "a matmul falls on attention": ([32], False, lambda kernels: [kernels[1], kernels[0], *kernels[2:]]),
        }  # fmt: skip
        for why, (sizes, names_kernels, change) in cases.items():
            with self.subTest(why):
                self.write_capture("graph_capture.json", sizes, names_kernels)
                self.assertEqual({row["flops"] for row in self.kernels(self.write_run(change=change))}, {""})
                self.assertIn("does not fit", self.done.stderr)

    def test_the_capture_of_another_run_is_an_error_only_when_named(self):
        run = self.write_run()
        other = [("aten::mm", inputs([[32, 8], [8, 8]]), [("some_gemm", 1, 1)])]
        for options, sign in (({"calls": other}, "nvjet_qkv"), ({"device": {**H100, "numSms": 304}}, "304")):
            self.write_capture("graph_capture.json", [32], **options)
            error = self.refused(run, "--graph-capture", self.dir / "graph_capture.json")
            self.assertEqual({row["flops"] for row in self.kernels(run)}, {""})
            for part in ("graph_capture.json", "run.json", "another run", sign):
                self.assertIn(part, error)
                self.assertIn(part, self.done.stderr)
        self.kernels(run, "--graph-capture", "none")
        self.assertNotIn("another run", self.done.stderr)

    def test_the_model_gives_the_shapes(self):
        config = self.write("config.json", json.dumps({"text_config": CONFIG}))
        run = self.write_run()
        self.kernels(run, "--model", config, "--tp", 2)
        self.assertIn("come from config.json, with tp 2", self.done.stdout)
        rated = [row for row in self.read_csv("kernel_groups.csv") if row["op"].startswith("model::")]
        dims = {row["name"]: row["input_dims"] for row in rated if row["count"] == str(LAYERS - 1)}
        self.assertEqual(dims, {"nvjet_qkv": "[[30, 2048], [2048, 1536]]", "nvjet_out": "[[30, 1024], [1024, 2048]]",
                                "nvjet_small": "[[30, 2048], [2048, 16]]"})  # fmt: skip
        self.assert_experts(30, "model", width=WIDTH / 2)
        self.kernels(run, "--model", config, "--tp", 2, "--dp", 2, "--ep", 4)
        self.assert_experts(60, "model", local=EXPERTS / 4)

    def test_a_model_that_does_not_fit(self):
        run = self.write_run()
        self.assertIn("no hidden_size", self.refused(run, "--model", self.write("a.json", "{}"), expect=2))
        config = self.write("config.json", json.dumps({**CONFIG, "num_experts": 64}))
        self.assertIn("16 attention heads", self.refused(run, "--model", config, "--tp", 3, expect=2))
        self.write_capture("graph_capture.json", [32])
        self.assertRegex(self.refused(run, "--model", config), "config.json.*run.json.*64 experts.*16 experts")

    def test_a_slow_down_projection_shows_without_shapes(self):
        self.moeflow("analyze", self.write_run())
        first = self.findings()[0]
        self.assertEqual((first["rule"], first["severity"], first["subject"]["kernel"]), ("kernels.slow_kernel", "high", DOWN))
        self.assertAlmostEqual(first["impact_us"], LAYERS * (110 - 100 / 2), delta=0.01)
        self.assertIn("down projection", first["title"])

    def test_unknown_is_never_first(self):
        self.kernels(self.write_run(down_us=60))
        self.assertEqual([finding["rule"] for finding in self.findings()], ["kernels.largest_stage", "kernels.unknown_bound"])
        self.assertIn("expert_matmul fills 77 %", self.findings()[0]["title"])

    def test_experts_in_the_backward_pass_are_not_compared(self):
        calls = [("f", {}, [("flash_bwd", 5, 1), ("grouped_gemm", 50, 1), ("swiglu_backward", 5, 1), ("grouped_gemm", 100, 1)])]
        self.kernels(self.write_trace("t.json", eager(calls * 4)))
        self.assertEqual(self.findings("kernels.slow_kernel"), [])

    def test_the_weights_of_a_fused_operator_tell_all_sizes(self):
        dims = [[64, HIDDEN], [EXPERTS, 2 * WIDTH, HIDDEN], [EXPERTS, HIDDEN, WIDTH], [64, TOP_K]]
        shapes = inputs(dims, [BF16, "c10::Float8_e4m3fn", "c10::Float8_e4m3fn", "float"])
        calls = [("vllm::rocm_aiter_fused_moe", shapes, [("moe_sorting", 2, 1), ("aiter::fmoe_bf16_g1u1", 90, 1)])]
        self.kernels(self.write_trace("t.json", eager(calls * 2)))
        self.assert_cells([self.groups()["aiter::fmoe_bf16_g1u1"]], "op count flops dtype",
                          [("experts::both", 2, 6 * 64 * TOP_K * HIDDEN * WIDTH, "fp8")])  # fmt: skip


def native(functor):
    return f"void at::native::vectorized_elementwise_kernel<4, at::native::{functor}>(int)"


def rms_norm(has_shapes):
    whole, column = [4096, 1024], [4096, 1]
    steps = [
        ("aten::pow", [whole], native("pow_tensor_scalar_kernel_impl<float>"), 40),
        ("aten::mean", [whole], "void at::native::reduce_kernel<512, at::native::MeanOps<float>>(int)", 20),
        ("aten::rsqrt", [column], native("rsqrt_kernel_cuda(int)"), 2),
        ("aten::mul", [whole, column], native("MulFunctor<float>"), 40),
        ("aten::copy_", [whole, whole], native("direct_copy_kernel_cuda(int)"), 40),
        ("aten::mm", [whole, [1024, 1024]], "nvjet", 100),
    ]
    return [(op, inputs(dims) if has_shapes else {}, [(name, us, 1)]) for op, dims, name, us in steps]


class Chains(GainCase):
    def test_a_norm_is_named_and_its_bytes_give_the_gain(self):
        module = harness.span("nn.Module: MyNorm_3", -1, 500, 1, 1, cat="python_function")
        self.moeflow("analyze", self.write_trace("t.json", [module, *eager(rms_norm(True) * 3)]))
        tensor, column = 2 * 4096 * 1024, 2 * 4096
        fused_us = round(142 * 2 * tensor / (7 * tensor + 4 * column), 3)
        self.assert_cells(self.read_csv("kernel_savings.csv"), "detail module runs time_us saving_us bytes fused_bytes",
                          [("RMSNorm", "MyNorm", 3, 3 * 142, round(3 * (142 - fused_us), 3),
                            7 * tensor + 4 * column, 2 * tensor)])  # fmt: skip
        self.assertRegex(self.findings()[0]["title"], "RMSNorm in MyNorm is an unfused chain of 5")

    def test_without_shapes_the_estimate_is_cautious(self):
        self.moeflow("analyze", self.write_trace("t.json", eager(rms_norm(False) * 3)))
        (found,) = self.findings("kernels.unfused_chain")
        self.assertEqual((found["subject"]["chain"], found["confidence"]), ("RMSNorm", "low"))
        self.assertAlmostEqual(found["impact_us"], 3 * (142 - 2 * 40), delta=0.01)

    def test_two_long_runs_of_a_cross_entropy_on_ascend(self):
        logits, column = "4096,151936", "4096,1"
        chain = [
            ("Cast", logits, logits, 9000), ("ReduceMax", logits, column, 5000),
            ("Sub", f"{logits};{column}", logits, 9000), ("NonZero", "4096", "4096", 5),
            ("Exp", logits, logits, 9000), ("ReduceSum", logits, column, 5000),
            ("RealDiv", f"{logits};{column}", logits, 9000), ("MatMulV3", "8,8;8,8", "8,8", 100000),
        ]  # fmt: skip
        rows, start = [], 1000
        for op, read, written, us in chain * 2:
            rows.append(ascend_row(op, read, written, us, start=start, mte2=0.95 * us))
            start += us
        path = self.write_ascend(*rows)
        for command in ("kernels", "analyze"):
            self.moeflow(command, path)
            first = self.findings()[0]
            self.assertEqual((first["subject"]["chain"], first["severity"]), ("cross-entropy", "high"))
            self.assertAlmostEqual(first["impact_us"], 2 * 46000 * (1 - 2 / 10), delta=10)

    def test_kernels_on_different_tensors_are_no_chain(self):
        sizes = ("1000,1000", "3000,900", "700,7000", "700,7000")
        self.kernels(self.write_ascend(*(ascend_row("Cast", size, size) for size in sizes)))
        self.assertEqual(self.findings("kernels.unfused_chain"), [])


class Likes(GainCase):
    def test_a_matmul_far_below_one_of_like_size(self):
        def run(us):
            rows = [ascend_row("MatMulV3", "4096,4096;4096,4096", "4096,4096", 600),
                    ascend_row("MatMulV3", "4096,4099;4099,4096", "4096,4096", us),
                    ascend_row("MatMulV3", "64,4096;4096,64", "64,64", 300)]  # fmt: skip
            self.kernels(self.write_ascend(*rows * 3))
            return self.findings("kernels.slow_kernel")

        self.assertEqual(run(900), [])
        (found,) = run(1500)
        self.assertIn("4099", found["subject"]["kernel"])
        self.assertAlmostEqual(found["impact_us"], 3 * (1500 - 600 * 4099 / 4096), delta=0.01)


class Rules(GainCase):
    def test_ascend_operators_of_moe_and_mla(self):
        int8 = {"types": ";".join(["INT8"] * 6)}
        experts = 2 * 64 * 512 * 256
        rows = [
            ascend_row("GroupedMatmulSwigluQuantV2", "64,512;64;4;4,512,256;4,256", "64,128", **int8),
            ascend_row("GroupedMatmulSwigluQuantWeightNzTensorList", "64,512;8,32,16,32;8,32,16,32;256;256", "64,128",
                       formats="ND;FRACTAL_NZ;FRACTAL_NZ;ND;ND", **int8),
            ascend_row("MlaPrologV3", "8,7168;7168,1536;1536,24576;128,128,512;7168,576", "8,128,512;8,128,64"),
            ascend_row("LightningIndexer", "8,64,128;900,128,1,128;8,64;8;8;8,32", "8,1,2048"),
            ascend_row("SparseFlashAttention", "8,128,512;900,128,1,512;900,128,1,512;8,1,2048;8,32;8;8;8,128,64", "8,128,512"),
            ascend_row("QuantBatchMatmulV3", "64,512;512,256", "64,256", types="FLOAT4_E2M1;FLOAT4_E2M1"),
        ]  # fmt: skip
        found = self.kernels(self.write_ascend(*rows), "--context-length", 1000)
        self.assert_cells(found, "flops", [
            (experts,), (experts,), (2 * 8 * (7168 * 1536 + 1536 * 24576 + 128 * 128 * 512 + 7168 * 576),),
            (2 * 8 * 64 * 128 * 1000,), (2 * 8 * 128 * 1000 * (576 + 512),), (experts,),
        ])  # fmt: skip
        self.assertEqual(int(found[-1]["bytes"]), (64 + 256) * 512 // 2 + 2 * 64 * 256)

    def test_the_model_gives_grouped_matmuls_their_tokens(self):
        path = self.write_ascend(ascend_row("GroupedMatmul", "768,2048;4,2048,2048", "768,2048"))
        config = self.write("config.json", json.dumps(CONFIG))
        rows = self.kernels(path, "--model", config, "--dp", 4, "--ep", 4, "--step-tokens", 12)
        self.assert_cells(rows, "flops model_quality", [(2 * 12 * TOP_K * 2048 * 2048, "estimated")])
        self.assertIn("gives each grouped matmul 24 tokens", self.done.stdout)

    def test_pytorch_operators(self):
        fp4, short, long = ["c10::Float4_e2m1fn_x2"] * 2, [1, 8, 128, 64], [1, 8, 512, 64]
        causal = ["", "", "", "", "False", "0.", "True"]
        cudnn = "aten::_scaled_dot_product_cudnn_attention"
        calls = [
            ("aten::_scaled_mm", inputs([[64, 256], [256, 32]], fp4), 2 * 64 * 512 * 32),
            ("aten::_grouped_mm", inputs([[64, 256], [4, 256, 32], [4]]), 2 * 64 * 256 * 32),
            ("aten::_grouped_mm", inputs([[256, 64], [64, 32], [4]]), 2 * 64 * 256 * 32),
            ("aten::baddbmm", inputs([[32], [4, 64, 256], [4, 256, 32]]), 4 * 64 * 32 * 513),
            (cudnn, inputs([long, long, long, [], [], [], []], values=causal), 4 * 8 * 512 * 512 * 64 / 2),
            (cudnn, inputs([short, long, long, [], [], [], []], values=causal), 4 * 8 * 128 * 512 * 64),
        ]
        path = self.write_trace("t.json", eager([(op, shapes, [("k", 10, 1)]) for op, shapes, _ in calls]))
        self.assert_cells(self.kernels(path), "flops", [call[2:] for call in calls])

    def test_two_throughputs_give_a_bound(self):
        names = [f"{unit}__throughput.avg.pct_of_peak_sustained_elapsed" for unit in ("dram", "sm")]
        path = self.write("ncu.csv", raw_page("k", dict(zip(names, [("%", 85), ("%", 20)]))))
        self.assert_cells(self.kernels(path), "memory_pct bound", [(85, "memory")])


class Devices(GainCase):
    def test_only_what_holds_for_both_devices(self):
        rows = [ascend_row("MatMulV3", f"{m},8192;8192,8192", f"{m},8192", 300, mhz=1650) for m in (8, 256, 4096)]
        path = self.write_ascend(*rows)
        self.assert_cells(self.kernels(path), "roofline_side", [("memory",), ("",), ("compute",)])
        self.assertIn("910B4 or A3", self.done.stdout)
        self.assertEqual([row["bound"] for row in self.read_csv("kernels.csv")][0], "unknown")
        self.assert_cells(self.kernels(path, "--device", "910B4")[:2], "roofline_side bound", [("memory", "memory")] * 2)

    def test_names_and_sizes(self):
        for name, cores, gib, expected in (("NVIDIA B200", 148, 178, "B200"), ("AMD Instinct MI300X VF", 304, 1, "MI300X"),
                                           ("", 304, 255.9, "MI325X"), ("Tesla V100-SXM2-32GB", 80, 32, "V100")):  # fmt: skip
            device = {"id": 0, "name": name, "numSms": cores, "totalGlobalMem": int(gib * 2**30)}
            self.kernels(self.write_trace("t.json", eager(rms_norm(True)), deviceProperties=[device]))
            self.assertEqual(self.read_csv("kernel_roofs.csv")[0]["device"], expected)

    def test_the_pipe_counters_of_the_database(self):
        names = ["MatMulV3", "AI_CORE", "aic_mac_time", "aic_mte2_time", "aic_total_time", "aic_total_cycles"]
        counters = [(1, time_ns, 2 + index, value)
                    for time_ns, values in ((100_980, (90e3, 30e3)), (300_980, (10e3, 70e3)))
                    for index, value in enumerate((*values, 100e3, 100 * 24 * 1800))]  # fmt: skip
        database = sqlite3.connect(self.dir / "ascend_pytorch_profiler_0.db")
        database.executescript("""
            CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
            CREATE TABLE TASK (startNs, endNs, deviceId, connectionId, globalTaskId, globalPid, taskType,
                               contextId, streamId, taskId, modelId);
            CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockNum, taskType, opType);
            CREATE TABLE TASK_PMU_INFO (globalTaskId, timestampNs, name, value);
            INSERT INTO COMPUTE_TASK_INFO VALUES (0, 1, 24, 1, 0);
            INSERT INTO TASK VALUES (1000, 101000, 0, 1, 1, 1, 1, 0, 2, 1, 0), (201000, 301000, 0, 2, 1, 1, 1, 0, 2, 1, 0);
        """)
        database.executemany("INSERT INTO STRING_IDS VALUES (?, ?)", enumerate(names))
        database.executemany("INSERT INTO TASK_PMU_INFO VALUES (?, ?, ?, ?)", counters)
        database.commit()
        database.close()
        self.assert_cells(self.kernels("ascend_pytorch_profiler_0.db"), "evidence compute_pct memory_pct bound",
                          [("pipes", 90, 30, "compute"), ("pipes", 10, 70, "memory")])  # fmt: skip
        self.assertIn("910B2", self.done.stdout)
