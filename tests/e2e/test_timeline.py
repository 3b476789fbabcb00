"""The analyzer `timeline`: from a finding or a row to its place on the page."""

import json
import re
import unittest

import browser
import canned
import device_case
import harness
import page_case
from device_case import ALL_REDUCE, NORM
from ranks_case import ep_job

PAUSE_US = 3000


def rank_trace(rank, slow_rank=None):
    """Three steps. In the second, the slow rank's host prepares inputs while its device idles."""
    trace = device_case.Trace(rank)
    for number in (1, 2, 3):
        start = trace.now
        is_late = rank == slow_rank and number == 2
        if is_late:
            trace.host("model/runner.py(12): prepare_inputs", start + 1, PAUSE_US - 2, "python_function")
            trace.host("<built-in function sleep>", start + 2, PAUSE_US - 40, "python_function")
            trace.host("aten::copy_", start + PAUSE_US - 25, 20, "cpu_op")
        trace.step(pause=PAUSE_US if is_late else 10)
        waited = PAUSE_US - 10 if slow_rank is not None and number == 2 and not is_late else 0
        trace.kernel(ALL_REDUCE, trace.now, 20 + waited, call=trace.launch(trace.now))
        trace.now += 20 + waited
        trace.host(f"ProfilerStep#{number}", start, trace.now - start)
        trace.host("model/runner.py(5): execute", start, trace.now - start, "python_function")
    return trace


def fives(numbers):
    """The page lists five numbers for each span and each arrow."""
    return [tuple(numbers[i : i + 5]) for i in range(0, len(numbers), 5)]


class Case(page_case.TestCase):
    def save(self, traces):
        for trace in traces:
            self.write_trace(f"job/rank{trace.rank}.json", trace.events, distributedInfo={"rank": trace.rank})

    def analyze(self, *options):
        self.write("page.yaml", "extends: analyze\nemitters: [csv, json, markdown, html]\n")
        self.moeflow("run", "page.yaml", "job", *options)
        self.open_copy()

    def block(self, title):
        return "#" + next(filter(None, self.tab.each(".block", f"e.querySelector('h3').textContent == '{title}' && e.id")))

    def follow_first_row(self, title):
        block = self.block(title)
        self.tab.each(block, "e.open = true")
        self.tab.settle()
        self.tab.click(f"{block} a.to-timeline")

    def shown(self):
        return self.tab.texts(".target [aria-pressed=true], .target output")

    def scenes(self):
        found = re.search(r'\{"kind":"timeline".*?\}(?=</script>)', self.read_text("report.html"))
        return json.loads(found[0])["scenes"]


class Places(Case):
    def test_a_gap_is_named_by_its_frame_and_leads_to_its_place(self):
        self.save(rank_trace(rank, slow_rank=1) for rank in range(2))
        self.analyze()
        gap = max(self.read_csv("idle_gaps.csv"), key=lambda row: float(row["gap_us"]))
        self.assertEqual(gap["host_code"], "prepare_inputs model/runner.py:12")
        self.follow_first_row("Longest Idle Gaps")
        # The gap is from 660 us to 3,660 us, and a quarter of it is added as the margin allows.
        self.assertEqual(self.shown(), ["Rank 1", "0 ms to 4.5 ms"])
        self.assertEqual(self.drawn_texts().count(gap["host_code"]), 2, "in the stack, and on the gap")
        self.tab.reload()
        self.assertEqual(self.shown(), ["Rank 1", "0 ms to 4.5 ms"])
        for key, shown in [("ArrowUp", "0.675 ms to 3.825 ms"), ("ArrowLeft", "0.045 ms to 3.195 ms")]:
            self.tab.press(key)
            self.assertEqual(self.shown()[1], shown)

    def test_steps_and_exchanges_lead_to_their_places(self):
        self.save(rank_trace(rank, slow_rank=1) for rank in range(2))
        self.analyze()
        for table, length_ns in [("steps.csv", 3_650_000), ("exchanges.csv", 20_000)]:
            self.open_all_blocks()
            links = self.tab.each(
                ".block", f"e.querySelector('.file')?.textContent == '{table}' && e.querySelector('a.to-timeline').hash"
            )
            start, end = map(int, re.search(r"from=(\d+)&to=(\d+)", next(filter(None, links))).groups())
            self.assertEqual(end - start, length_ns, table)

    def follow_finding(self, rank):
        """It blames that rank, and has a place on rank 1."""
        self.save(rank_trace(rank, slow_rank=1) for rank in range(2))
        times = {"start_ns": 1_660_000, "end_ns": 4_660_000}
        evidence = json.dumps([{"table": "stall", "text": "It prepares inputs."}])
        places = [{"place": "stall", "part": part, "owner": r, "rank": r, **times} for r, part in enumerate(["peer", "culprit"])]
        path = [{"owner": 1, "rank": 1, "track": 1, **times}]
        subject = json.dumps({"rank": rank, "detail": "model/runner.py(12): prepare_inputs"})
        found = canned.finding("Late", evidence=evidence, subject=subject)
        tables = {"findings": [found], "finding_places": places, "time_path": path}
        self.write_json("x.canned", tables)
        sources = {"use": "auto", "path": ["job/rank0.json", "job/rank1.json", "x.canned"]}
        self.write_json("pipeline.yaml", {"input": sources, "analyzers": ["timeline"], "emitters": ["html"]})
        self.moeflow("run", "pipeline.yaml", "--plugin-path", harness.TEST_PLUGINS)
        self.open_copy()
        self.tab.click(".tabs button:last-child")
        self.tab.click("#f1 .to-timeline")
        self.assertEqual(self.shown()[0], "Finding 1: Rank 1 and a peer")
        return [text for text in self.drawn_texts() if text.startswith("Rank")]

    def test_a_rank_that_waits_for_an_absent_one_is_no_culprit(self):
        self.assertEqual(self.follow_finding(rank=5), ["Rank 1", "Rank 0 (for comparison)"])

    def test_a_finding_leads_to_the_culprit_above_its_peer(self):
        self.assertEqual(self.follow_finding(rank=1), ["Rank 1 (culprit)", "Rank 0 (typical peer)"])
        self.assertEqual(self.tab.texts(".legend strong"), ["Critical path", "Named by the finding", "Launch"])
        for scene, start_ns in [(self.scenes()[0], 0), (self.scenes()[2], 660_000)]:
            spans = fives(scene["spans"])
            pieces = [(scene["lanes"][lane]["name"], start, length) for lane, start, length, name, _ in spans if name < 0]
            self.assertEqual(pieces, [("Thread 100", start_ns, 3_000_000)])

    def test_of_many_ranks_the_one_with_the_longest_gap_is_drawn(self):
        self.save(rank_trace(rank, slow_rank=7) for rank in range(10))
        self.analyze()
        self.follow_first_row("Longest Idle Gaps")
        self.assertIn("Rank 7", self.shown()[0])
        self.assertIn("Rank 7", [scene["caption"] for scene in self.scenes()])
        self.assertIn("Run again with --rank", self.tab.texts(self.block("Longest Idle Gaps"))[0])
        self.analyze("--rank", 4)
        self.assertEqual(self.scenes()[-1]["caption"], "Rank 4")

    def test_arrows_show_launches_and_the_wait_of_the_host(self):
        trace = device_case.Trace()
        trace.kernel(NORM, 1010, 500, call=trace.launch(1000))
        trace.host("cudaStreamSynchronize", 1005, 510, "cuda_runtime")
        trace.kernel(NORM, 1610, 50, call=trace.launch(1600))
        self.save([trace])
        self.analyze()
        scene = self.scenes()[-1]
        self.assertEqual([lane["name"] for lane in scene["lanes"]], ["Thread 100", "Stream 7", "Idle"])
        arrows = set(fives(scene["arrows"]))
        self.assertEqual(arrows, {(0, 0, 1, 10_000, 0), (1, 510_000, 0, 515_000, 1), (0, 600_000, 1, 610_000, 0)})

    def test_short_spans_give_way_but_leave_no_hole(self):
        trace = rank_trace(0, slow_rank=0)
        for i in range(40_000):
            trace.kernel(NORM, trace.now + i, 1)
        self.save([trace])
        self.analyze()
        (scene,) = [scene for scene in self.scenes() if scene["caption"] == "Rank 0"]
        stream = [lane["name"] for lane in scene["lanes"]].index("Stream 7")
        lengths = [length for lane, _, length, name, _ in fives(scene["spans"]) if lane == stream and name >= 0]
        self.assertLess(len(lengths), 32_000)
        self.assertEqual(sum(lengths), (3 * 650 + 40_000) * 1000)
        self.assertIn("aten::copy_", scene["names"])


class Report(Case):
    def test_a_device_trace_has_few_sections_and_names_every_other_table(self):
        self.save(rank_trace(rank, slow_rank=1) for rank in range(2))
        self.analyze()
        report = self.read_text("report.md")
        self.assertLessEqual(len(canned.headings(report, 2)), 15)
        self.assertNotIn("## Core Group Summary", report)
        self.assertIn("- Core Group Summary: core_group_summary.csv", report)
        self.assertEqual(self.tab.evaluate("document.title"), "job - moeflow report")

    def test_the_charts_and_tables_of_several_ranks_agree_with_the_finding(self):
        def block(title):
            return "#" + self.tab.evaluate(
                f"everyElement('.block').find(e => e.firstElementChild.textContent.includes('{title}')).id"
            )

        for cause in ("slow-compute", "rotating-experts", "healthy"):
            job = ep_job.Job(seed=5, ranks=8, layers=6, fused=True, form="kineto", cause=cause, culprit=5)
            ep_job.write(job, self.dir / "job")
            self.analyze("--set", "story.max_sections=0")
            self.open_all_blocks()
            blamed = [each["subject"] for each in self.findings("ranks.") if each["severity"] != "info"]
            self.assertEqual(len(blamed), cause != "healthy")
            lists = self.tab.texts(f"{block('Fast And Slow Lists')} td")
            self.assertEqual(lists[:2], ["Imbalance", "yes" if blamed else "no"])
            self.assertIn("Of the first source alone", self.tab.texts(block("Total By Category"))[0])
            if cause == "slow-compute":
                self.assertEqual(blamed[0]["rank"], 5)
                self.assertEqual(self.tab.texts(f"{block('Slowest First')} .label")[1], "Rank 5")

    def test_in_chinese_only_names_are_english(self):
        self.save(rank_trace(rank, slow_rank=1) for rank in range(2))
        self.analyze("--lang", "zh")
        self.open_all_blocks()
        terms = r"(?i)rank|kernel|token|host|python"
        words = self.tab.texts(".block:not(.listed) :is(th span, .facts dt, .legend span), button")
        self.assertEqual({text for text in words if re.search("[A-Za-z]", re.sub(terms, "", text))}, set())
        self.assertNotIn("sources", self.tab.texts("h3"))
        self.assertFalse({"idle", "normal", "communication", "host_late"} & set(self.tab.texts("td, dd")))

    @unittest.skipUnless(browser.FIREFOX, "Firefox is not installed")
    def test_firefox_draws_every_block_and_follows_a_finding(self):
        self.save(rank_trace(rank, slow_rank=1) for rank in range(2))
        self.analyze()
        script = """
            for (const block of everyElement(".block")) { block.open = true; showBlock(block); }
            location.hash = document.querySelector(".finding .to-timeline").hash;
            followAddress();
            const canvas = document.querySelector(".target canvas");
            const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return [everyElement(".view:empty").length, new Set(new Uint32Array(pixels.data.buffer)).size > 20];
        """
        self.assertEqual(browser.evaluate_in_firefox(self.out / "report.html", script, self.dir), [[], [0, True]])
