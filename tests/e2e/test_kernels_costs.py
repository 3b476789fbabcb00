"""The cost model, against figures worked out from each operator's definition."""

from kernel_case import KernelCase, ascend_row, console_text, gpu_launch

COST = "flops bytes model_quality"
GROUPED = ascend_row("GroupedMatmul", "64,32;4,32,48;;4", "64,48", types="BF16;BF16;FLOAT;INT64")


class Operators(KernelCase):
    def assert_costs(self, cases, *flags):
        path = self.write_ascend(*(row for row, _ in cases))
        self.assert_cells(self.kernels(path, *flags), COST, [cost for _, cost in cases])

    def test_matmuls_whatever_their_transposes(self):
        flops, size = 2 * 8 * 32 * 16, 2 * (8 * 16 + 16 * 32 + 8 * 32)
        self.assert_costs([
            (ascend_row("MatMulV2", "8,16;16,32", "8,32"), (flops, size, "exact")),
            (ascend_row("MatMulV3", "16,8;32,16", "8,32"), (flops, size, "exact")),
            (ascend_row("MatMul", "8,16;32,16;32", "8,32"), (flops + 256, size + 64, "exact")),
            (ascend_row("BatchMatMulV2", "3,8,16;3,16,32", "3,8,32"), (3 * flops, 3 * size, "exact")),
        ])  # fmt: skip

    def test_tiled_and_quantized_weights(self):
        int8 = {"types": "INT8;INT8;FLOAT", "formats": "ND;FRACTAL_NZ;ND"}
        padded = {"formats": "ND;FRACTAL_NZ"}
        swiglu = {"types": "INT8;INT8;FLOAT", "formats": "ND;FRACTAL_NZ;ND", "out_types": "INT8"}
        self.assert_costs([
            (ascend_row("QuantBatchMatmulV3", "2,64;3,4,16,32;96", "2,96", **int8),
             (2 * 2 * 64 * 96, 128 + 6144 + 384 + 384, "exact")),
            (ascend_row("MatMulV2", "4,20;2,2,16,16", "4,30", **padded),
             (2 * 4 * 20 * 30, 2 * (80 + 1024 + 120), "exact")),
            (ascend_row("MatMulV2", "4,20;20,30", "4,30", **padded),
             (2 * 4 * 20 * 30, 2 * (80 + 600 + 120), "exact")),
            (ascend_row("MatMulV2", "4,40;2,2,16,16", "4,30", **padded), ("", "", "shape_mismatch")),
            (ascend_row("GroupedMatmulSwigluQuant", "1,64;8,2,4,16,32;8,64", "1,32", **swiglu),
             (2 * 64 * 64, 64 + 4096 + 2048 + 32, "upper_bound")),
        ])  # fmt: skip

    def test_attention(self):
        q, kv, stats = "64,2,128", "64,2,64", "2,4,64,8"
        pairs, size = 2 * 4 * 64 * 64, 2 * 64 * 2 * 128
        outputs = f"{stats};{stats};;{q}"
        paged = ascend_row(
            "FusedInferAttentionScore", "3,8,16;99,128,32;99,128,32" + ";" * 12 + "3,9", "3,8,16"
        )
        self.assert_costs([
            (ascend_row("FlashAttentionScore", f"{q};{kv};{kv}", outputs), (2 * pairs * 64, 3 * size, "exact")),
            (ascend_row("FlashAttentionScore", f"{q};{kv};{kv};;;;9,9", outputs),
             (pairs * 64, 3 * size, "assumed_causal")),
            (ascend_row("FlashAttentionScoreGrad", f"{q};{kv};{kv};{q};9,9;{stats}", f"{q};{kv};{kv}"),
             (pairs * 5 * 32, 5 * size, "assumed_causal")),
            (ascend_row("FlashAttentionScore", "128,4,32;128,4,32;128,4,32", "128,4,8;128,4,8;;128,4,32"),
             ("", "", "unknown")),
            (paged, ("", "", "unknown")),
        ])  # fmt: skip
        cost = (2 * 3 * 8 * 500 * 32, 2 * (2 * 384 + 3 * 500 * 64), "exact")
        self.assert_costs([(paged, cost)], "--context-length", 500)

    def test_vector_operators_and_those_without_a_cost(self):
        self.assert_costs([
            (ascend_row("SwiGlu", "4,32", "4,16"), (320, 384, "nominal")),
            (ascend_row("AddRmsNormQuant", "4,32;4,32", "4,32"), (640, 768, "nominal")),
            (ascend_row("Mul", "4,32;", "4,32"), (128, 512, "nominal")),
            (ascend_row("GatherV2", "100000,32;4;1", "4,32"), (0, 512, "nominal")),
            (ascend_row("Cast", "4,32", "4,32", types="1769422848"), (128, "", "nominal")),
            (ascend_row("Add", ";", ""), ("", "", "unknown")),
            (ascend_row("ScatterPaKvCache", "4,32", "4,32"), ("", "", "unknown")),
            (ascend_row("GroupedMatmul", "64,32;64,48", "4,32,48"), ("", "", "unknown")),
            (ascend_row("Cast", "4,32", "4,32", core="AI_CPU"), ("", "", "")),
        ])  # fmt: skip

    def test_impossible_shapes_give_no_numbers(self):
        huge = "4000000000,4000000000"
        shapes = [("8,15;16,32", "8,32"), ("9,16;16,32", "7,32"), ("8,-16;16,32", "8,32")]
        shapes += [("8,x;16,32", "8,32"), (f"{huge};{huge}", huge)]
        self.assert_costs(
            [(ascend_row("MatMulV2", *pair), ("", "", "shape_mismatch")) for pair in shapes]
        )
        self.assertIn("5 launch(es) have shapes", self.findings("data.shape_mismatch")[0]["title"])


class TokenCounts(KernelCase):
    def test_an_upper_bound_is_never_achieved(self):
        rows = self.kernels(self.write_ascend(GROUPED), "--device", "910B4")
        size = 2 * (64 * 32 + 4 * 32 * 48 + 64 * 48) + 32
        self.assert_cells(
            rows, COST + " bound", [(2 * 64 * 32 * 48, size, "upper_bound", "unknown")]
        )
        for table in ("kernel_groups.csv", "kernel_ranking.csv"):
            self.assert_cells(self.read_csv(table), "tflops gb_s efficiency_pct", [("", "", "")])
        self.assertFalse([name for _, name in self.metrics() if name.startswith("Achieved")])

    def test_counts_make_it_exact(self):
        path = self.write_ascend(GROUPED)
        flops, size = 2 * 10 * 32 * 48, 2 * (10 * 32 + 2 * 32 * 48 + 10 * 48) + 32
        for flags in (["--tokens", "7,0,3,0"], ["--tokens", 10, "--active-experts", 2]):
            self.assert_cells(self.kernels(path, *flags), COST, [(flops, size, "exact")])
        rows = self.kernels(path, "--tokens", 10)
        self.assert_cells(rows, COST, [(flops, size + 2 * 2 * 32 * 48, "upper_bound")])

    def test_counts_that_do_not_fit_are_not_used(self):
        for counts in ("7,3", "60,60,0,0"):
            rows = self.kernels(self.write_ascend(GROUPED), "--tokens", counts)
            self.assert_cells(rows, "flops model_quality", [(2 * 64 * 32 * 48, "upper_bound")])
            self.assertIn("token counts do not fit", self.done.stderr)


class UsersCosts(KernelCase):
    def test_a_formula_for_an_operator(self):
        costs = self.write(
            "costs.yaml",
            """
operators:
  - op: My*Op
    let:
      rows: numel(in0) / dim(in0, -1)
    require: dim(in0, -1) == dim(in1, 0)
    flops: rows * (3 + 2 * dim(in1, 0)) - -max(1, 2 * has(in5)) + ceil(7 % 4 / 2)
    reads: bytes(in0)
  - {op: Add, flops: 7 * numel(out0), bytes: 1e3}
  - {op: MyMatmul, as: MatMulV2}
""",
        )
        path = self.write_ascend(
            ascend_row("MyOwnOp", "2,5,16;16", "10"),
            ascend_row("MyOwnOp", "2,5,16;17", "10"),
            ascend_row("Add", "8;8", "8"),
            ascend_row("MyMatmul", "2,3;3,4", "2,4"),
        )
        expected = [
            (353, 340, "exact"),
            ("", "", "shape_mismatch"),
            (56, 1000, "exact"),
            (48, 52, "exact"),
        ]
        self.assert_cells(self.kernels(path, "--costs", costs), COST, expected)

    def test_work_attached_to_kernels_by_name(self):
        names = ["void ns::gemm<128>(half *)", "gemm_tail(half *)", "copy", "fused"]
        path = self.write("log.txt", console_text([gpu_launch(name) for name in names]))
        costs = self.write(
            "costs.yaml",
            """
operators:
  - {kernel: "ns::gemm", gemm: [2, 3, 4], dtype: fp32}
  - {kernel: cop, flops: 0, bytes: 4096, quality: nominal}
  - {kernel: "f*d", as: BatchMatMul, inputs: "5,2,3;5,3,4", outputs: "5,2,4", dtype: int8}
  - {kernel: absent, flops: 1, bytes: 1}
""",
        )
        expected = [
            (48, 104, "exact"),
            ("", "", "unknown"),
            (0, 4096, "nominal"),
            (240, 130, "exact"),
        ]
        self.assert_cells(self.kernels(path, "--costs", costs), COST, expected)
        self.assertIn('no kernel "absent"', self.done.stderr)
        rows = self.kernels(path, "--kernel", "gemm_tail", "--flops", "2*1e6", "--bytes", 500)
        self.assertEqual([row["flops"] for row in rows], ["", "2000000", "", ""])
        self.assertIn("--kernel NAME", self.refused(path, "--gemm", "2,3,4", expect=2))

    def test_wrong_rules_name_their_line(self):
        path = self.write_ascend(GROUPED)
        for rule, message in [
            ("{op: A, flops: 2 * * 3}", "at character 5"),
            ("{op: A, flops: nmel(in0)}", "unknown function"),
            ("{op: A, flops: numel(x)}", "expected a tensor"),
            ("{op: A, flops: " + "(" * 500 + "}", "nested too deeply"),
            ("{op: A, flop: 1}", "flops"),
            ("{op: A, flops: [1]}", "single value"),
            ("{op: A}", "one of `flops`"),
            ("{flops: 1}", "`op` or for a `kernel`"),
            ("{op: A, as: A}", "no rule has a formula"),
            ("{op: A, model: matmull}", "matmul"),
        ]:
            with self.subTest(rule):
                costs = self.write("costs.yaml", f"operators:\n  - {rule}\n")
                error = self.refused(path, "--costs", costs, expect=2)
                self.assertIn("costs.yaml:2", error)
                self.assertIn(message, error)


class Gemm(KernelCase):
    def test_both_byte_conventions_without_a_capture(self):
        done = self.moeflow(
            "kernels", "--gemm", "1024,1024,1024", "--dtype", "FP32", "--device", "s5000"
        )
        self.assertIn("170.67 FLOP/B", done.stdout)
        self.assertIn("256.00 FLOP/B", done.stdout)
        self.assertNotIn("severity", done.stdout)
        self.assert_cells(
            self.read_csv("kernel_gemm.csv"),
            "count_bytes flops bytes intensity ridge roofline_side ideal_us",
            [
                ("all", 2**31, 12 * 2**20, 170.67, 19.5, "compute", 68.83),
                ("inputs", 2**31, 8 * 2**20, 256, 19.5, "compute", 68.83),
            ],
        )
        self.assertTrue((self.out / "roofline.svg").is_file())

    def test_without_a_device_the_intensity_remains(self):
        done = self.moeflow("kernels", "--gemm", "1x4096x4096", "--device", "H10O")
        self.assert_cells(
            self.read_csv("kernel_gemm.csv")[:1], "intensity roofline_side", [(1.0, "")]
        )
        self.assertIn("--peak", done.stdout)
        self.assertIn('"H10O" is unknown', done.stderr)

    def test_inputs_alone_on_a_capture(self):
        row = ascend_row("MatMulV2", "1024,1024;1024,1024", "1024,1024", types="FLOAT;FLOAT")
        self.kernels(self.write_ascend(row), "--count-bytes", "inputs")
        self.assert_cells(self.read_csv("kernel_groups.csv"), "intensity", [(256,)])

    def test_wrong_usage(self):
        for flags in ("", "--gemm 8,8", "--gemm 8,0,8", "--gemm 8,8,8,", "--gemm 8,8,8 --dtype fp7",
                      "--flops 5", "--gemm 8,8,8 --peak fp16=-1", "--gemm 8,8,8 --bandwidth 0",
                      "--gemm 8,8,8 --latency-below 200", "--gemm 8,8,8 --tokens a"):  # fmt: skip
            with self.subTest(flags):
                self.assertIn("error:", self.refused(*flags.split(), expect=2))
