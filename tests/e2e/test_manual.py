"""The commands of the tutorial, the skill file and the pages on extending work as printed."""

import json
import re
import sys

import ascend_model
import harness
import manual

SCHEDULER_TRACE = """\
# tracer: nop
 <idle>-0 [000] d..2 10.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 \
prev_state=R ==> next_comm=python next_pid=7 next_prio=120
 python-7 [000] d..2 10.500000: sched_switch: prev_comm=python prev_pid=7 prev_prio=120 \
prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
"""


class Tutorial(manual.Reader):
    def test_leads_from_an_unknown_trace_to_its_cause(self):
        prefix = self.dir / "installed"
        self.run_program("cmake", "--install", harness.BUILD, "--prefix", prefix)
        self.follow("docs/tutorial.md", prefix)
        self.assertEqual(
            [(each["rule"], each["subject"]) for each in self.findings()],
            [("my_op.slow_gather", {"tid": "AIV_2"}), ("my_op.starved_core", {"tid": "AIC_2"})],
        )
        self.assertIn("The tiles of AIV_2", self.read_text("report.html"))


class Skill(manual.Reader):
    def test_its_commands_answer_its_questions(self):
        size = ["--ranks", 4, "--cubes", 4]
        trace, _ = self.model_moe("late.json", *size, "--cause", "late-rank,rank=1,cost=30%")
        job = harness.ROOT / "tests" / "model" / "ep_job.py"
        self.run_program(sys.executable, job, "--output", "job", "--ranks", 4, "--form", "kineto")
        ascend = ascend_model.sample().write_prof(self.dir / "PROF_1", "sqlite", "timeline", "csv")
        printed = self.follow(
            "sdk/skill/SKILL.md",
            CASE="case",
            TRACE=trace,
            BEFORE=self.model_moe("healthy.json", *size)[0],
            RANKS="job",
            ASCEND_PROFILE=ascend,
            DEVICE="910B4",
            FTRACE=self.write("ftrace.txt", SCHEDULER_TRACE),
            OPERATOR="fused_deep_moe",
            PROFILE="fused-deep-moe",
        )
        results = [json.loads(text) for text in printed if text.startswith("{")]
        self.assertEqual(
            [each["command"] for each in results],
            ["analyze", "ranks", "comm", "host", "kernels", "diff"],
        )
        for result in results:
            self.assertIn("report.html", result["files"])

        first = results[0]["findings"][0]
        self.assertEqual((first["rule"], first["subject"]), ("moe.late_rank", {"rank": 1}))
        page = (harness.ROOT / "sdk" / "skill" / "SKILL.md").read_text()
        reading = page[page.index("## Read the result") : page.index("## Do not misread")]
        values = {"ran", "skipped", "high", "medium", "low"}
        known = {*results[0], *results[0]["analyzers"][0], *first, *values}
        self.assertEqual(set(re.findall(r"`(\w+)`", reading)) - known, set())


class Pages(manual.Reader):
    def setUp(self):
        super().setUp()
        cause = "late-rank,rank=1,cost=30%"
        self.model_moe("trace.json", "--ranks", 2, "--cubes", 2, "--cause", cause)

    def test_the_example_rule_fires(self):
        self.follow("docs/sql.md")
        self.moeflow("analyze", "trace.json", "--profile", "my-moe.yaml")
        self.assertRegex(self.findings("my.")[0]["title"], r"^Rank \d waits [\d.]+ us in \w+$")

    def test_the_example_profile_adds_a_phase_and_removes_one(self):
        self.follow("docs/profiles.md")
        shown = self.moeflow("profiles", "show", "my-moe.yaml").stdout
        self.assertIn("['^gmm2-combine prefetch']", shown)
        self.assertNotIn("^dispatch-gmm1 sleep", shown)

    def test_the_example_pipeline_runs(self):
        self.follow("docs/pipelines.md")
        self.moeflow("run", "mine.yaml", "trace.json", "--top", 5)
        self.assertTrue(self.read_csv("overlap_summary.csv"))

    def test_the_example_queries_have_answers(self):
        page = (harness.ROOT / "docs" / "sql.md").read_text()
        queries = [text for _, language, text in manual.BLOCK.findall(page) if language == "sql"]
        self.assertTrue(queries)
        for sql in queries:
            answer = self.moeflow("query", "trace.json", "--sql", sql).stdout
            self.assertGreater(len(answer.splitlines()), 1, sql)
