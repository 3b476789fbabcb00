"""Profiles that are only tables of totals."""

import harness

ASCEND = "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\n"
NSYS = "Time (%),Total Time ({0}),{1},Avg ({0}),Med ({0}),Min ({0}),Max ({0}),StdDev ({0}),Name\n"
ROCPROF = '"Name","Calls","TotalDurationNs","AverageNs","Percentage","MinNs","MaxNs","StdDev"\n'
FLASH = "void flash::flash_fwd_kernel<(int)8, T1>(P)"


def ascend(dispatch_us=50000, longest_us=900, combine_us=5000, more=""):
    return (
        f"{ASCEND}0,MoeDistributeDispatchV2,MIX_AIV,100,{dispatch_us},40,0,{longest_us},0\n"
        f"0,MoeDistributeCombineV2,MIX_AIV,100,{combine_us},40,0,900,0\n"
        f"0,GroupedMatmul,MIX_AIC,200,45000.5,10,0,400,0\n{more}"
    )


class Summaries(harness.TestCase):
    def analyze(self, text, name="op_statistic.csv", **options):
        return self.moeflow("analyze", self.write(name, text), **options)

    def cells(self, table, *columns):
        return [tuple(row[column] for column in columns) for row in self.read_csv(table)]

    def test_a_dispatch_far_above_its_minimum_waits(self):
        self.analyze(ascend())
        first = self.findings()[0]
        self.assertEqual(
            [first[key] for key in ("rule", "subject", "impact_us", "severity", "confidence")],
            ["summary.peer_wait", {"op": "MoeDistributeDispatchV2"}, 46000, "high", "medium"],
        )
        self.assertIn("estimated", first["title"])
        self.assertEqual(
            self.cells("stage_summary.csv", "stage", "total_us"),
            [("dispatch", "50000.0"), ("expert_matmul", "45000.5"), ("combine", "5000.0")],
        )

    def test_what_has_other_readings_is_less_sure(self):
        for flags, verdict in (({"combine_us": 40000}, "medium"), ({"longest_us": 45000}, "low")):
            self.analyze(ascend(**flags))
            dispatch = [f for f in self.findings("summary.peer_wait") if "Dispatch" in f["title"]]
            self.assertEqual(dispatch[0]["severity"], verdict)
        self.analyze(ascend(dispatch_us=6000))
        self.assertEqual([f["rule"] for f in self.findings()], ["summary.no_timeline"])

    def test_the_rank_that_waits_least_is_named(self):
        for rank in (2, 4, 6, 8):
            self.write(f"job/rank{rank}/op_statistic.csv", ascend(5000 if rank == 2 else 50000))
        self.moeflow("analyze", "job")
        self.assertEqual(self.findings()[0]["subject"]["rank"], 2)

    def test_compute_on_the_ai_cpu(self):
        self.analyze(ascend(5000, more="0,IndexPut,AI_CPU,10,20000,1,0,9000,0\n0,Empty,AI_CPU,0,0,0,0,0,0\n"))
        first = self.findings()[0]
        self.assertEqual((first["rule"], first["impact_us"]), ("summary.ai_cpu", 20000))
        self.assertEqual(self.read_csv("sources.csv")[0]["dropped"], "1")

    def test_every_dialect_gives_the_same_kernels(self):
        for name, text in {
            "a_cuda_gpu_kern_sum.csv": NSYS.format("ns", "Instances") + f'100,9000,3,0,0,2000,4500,0,"{FLASH}"\n',
            "b.csv": "Processing [r.sqlite]...\n" + NSYS.format("us", "Instances") + f'100,9,3,0,0,2,4.5,0,"{FLASH}"\n',
            "c_gpukernsum.csv": f'Time(%),Total Time,Instances,Average,Minimum,Maximum,Name\n100,9000,3,0,2000,4500,"{FLASH}"\n',
            "d_kernel_stats.csv": ROCPROF + f'"{FLASH}",3,9000,3000.0,100,2000,4500,0\n',
        }.items():
            with self.subTest(name):
                self.analyze(text, name)
                self.assertEqual(
                    self.cells("kernel_stats.csv", "op", "stage", "count", "avg_us", "min_us", "max_us"),
                    [("flash::flash_fwd_kernel", "attention", "3", "3.0", "2.0", "4.5")],
                )

    def test_the_reports_of_one_run_are_one_source(self):
        self.write("r/a_cuda_gpu_kern_sum.csv", NSYS.format("ns", "Instances") + "100,200000,100,0,0,1,9,0,add\n")
        self.write("r/a_cuda_api_sum.csv", NSYS.format("ns", "Num Calls") + "100,700000,100,0,0,1,9,0,cudaLaunchKernel\n")
        self.write("r/a_osrt_sum.csv", NSYS.format("ns", "Num Calls") + "100,999,1,0,0,1,9,0,poll\n")
        self.moeflow("analyze", *sorted((self.dir / "r").iterdir()))
        self.assertEqual(self.cells("host_calls.csv", "name", "total_us"), [("cudaLaunchKernel", "700.0")])
        first = self.findings()[0]
        self.assertEqual((first["rule"], first["impact_us"]), ("summary.eager_launches", 500))

    def test_diff_names_the_operator_that_changed(self):
        before, after = self.write("a/op_statistic.csv", ascend()), self.write("b/op_statistic.csv", ascend(25000))
        self.assertRegex(self.moeflow("diff", before, after).stdout, "fell by 25.0.*MoeDistributeDispatchV2")

    def test_bad_tables_name_their_fault(self):
        self.assertIn("no totals", self.analyze(ASCEND, expect=1).stderr)
        self.assertIn("op_statistic.csv:2", self.analyze(ascend("much"), expect=1).stderr)
