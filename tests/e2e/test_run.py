"""A run: its sources and stages, its record, and its output folder."""

import json
import os
import pty
import unittest

import toy


class Stages(toy.TestCase):
    def test_partials_are_joined_in_source_order(self):
        self.write_sources([1, 2], [], [30, 40], *[[5]] * 8)
        self.run_toy("--jobs", 4)
        self.assertEqual(self.read_header("totals.csv"), ["source", "total", "squares"])
        self.assertEqual(self.totals(), [3, 0, 70, *[5] * 8])
        self.assertEqual(self.read_text("listing.txt"), "[1 2|30 40" + "|5" * 8 + "]")

    def test_a_revisit_sees_its_source_and_the_cross_stage(self):
        self.write_sources([1, 2], [30, 40])
        self.run_toy()
        rows = [tuple(row.values()) for row in self.read_csv("shares.csv")]
        self.assertEqual(rows, [("1", "30", "73"), ("1", "40", "73")])
        self.assertCountEqual(self.log("read"), ["data/s0.toy", "data/s1.toy", "data/s1.toy"])

    def test_a_lone_source_is_read_once_and_needs_no_source_column(self):
        self.write_sources([1, 2])
        self.run_toy()
        self.assertEqual(self.read_header("shares.csv"), ["value", "of"])
        self.assertEqual(self.read_text("listing.txt"), "[1 2]")
        self.assertEqual(self.log("read"), ["data/s0.toy"])

    def test_the_commit_callback_runs_only_after_a_good_run(self):
        self.write_sources([1], "fail")
        self.run_toy("--set", "echo.act=fail", expect=1)
        self.assertEqual(self.log("committed"), [])
        self.run_toy(expect=3)
        self.assertEqual(self.log("committed"), ["data/s0.toy"])


class Sources(toy.TestCase):
    def test_a_walk_reads_each_source_once_despite_links(self):
        self.write_sources([1])
        self.write_sources([2], folder="data/deep/er")
        self.write("data/notes.txt", "not a source")
        (self.dir / "data/deep/loop").symlink_to("..")
        (self.dir / "data/same.toy").symlink_to("s0.toy")
        self.run_toy()
        self.assertEqual(self.totals(), [2, 1])

    def test_a_path_that_is_named_twice_is_read_once(self):
        self.write_sources([1])
        self.assert_says(self.run_toy("data/s0.toy", "./data/s0.toy"), "more than once")
        self.assertEqual(self.totals(), [1])

    def test_a_missing_path_or_an_empty_folder_is_an_error(self):
        self.assert_says(self.run_toy(expect=1), "p.yaml:1:", "cannot read data: No such file")
        self.write("data/notes.txt", "not a source")
        self.assert_says(self.run_toy(expect=1), "nothing to analyze in folder data", "reads: toy")
        self.assertFalse(self.out.exists())

    def test_a_source_that_goes_wrong_costs_that_source_only(self):
        for action, said in [
            ("fail", "the toy stands still: the spring is slack"),
            ("crash", 'input "toy" crashed: it ended with signal 5'),
            ("exit", 'input "toy" crashed: it exited with status 0'),
            ("panic", "the toy broke"),
        ]:
            with self.subTest(action):
                self.write_sources([1], action, [3])
                self.assert_says(self.run_toy(expect=3), "warning: data/s1.toy is left out", said)
                self.assertEqual((self.totals(), self.read_text("listing.txt")), ([1, 3], "[1|3]"))
                first = self.findings()[0]
                self.assertEqual(first["rule"], "data.source_failed")
                self.assertEqual(first["subject"], {"source": 1, "path": "data/s1.toy"})
                statuses = [source["status"] for source in self.run_json()["sources"]]
                self.assertEqual(statuses, ["read", "failed", "read"])
                self.assert_no_litter()

    @unittest.skipUnless(toy.IS_SANITIZED, "it needs the sanitizers")
    def test_undefined_behaviour_and_leaks_fail_any_test(self):
        for action in ("overflow", "leak"):
            self.write_sources(action)
            with self.assertRaisesRegex(AssertionError, r"(?s)^sanitizer report.*toy\.c"):
                self.run_toy(expect=range(256))

    def test_without_a_good_source_the_run_fails(self):
        self.write_sources("crash")
        self.assert_says(self.run_toy(expect=1), 'error: input "toy" crashed')
        self.write_sources("fail", "fail")
        self.assert_says(self.run_toy(expect=1), "none of the 2 sources", "hint: wind it up")
        self.assertFalse(self.out.exists())


class Record(toy.TestCase):
    def test_a_failure_is_a_chain_of_causes_with_a_hint(self):
        self.write_sources([1])
        self.assertEqual(
            self.run_toy("--set", "largest.act=fail", expect=1).stderr,
            'error: analyzer "largest" failed (p.yaml:3:20)\n'
            "  cause: the toy stands still\n"
            "  cause: the spring is slack\n"
            "  hint: wind it up\n",
        )

    def test_run_json_lists_what_was_written_and_what_was_not_checked(self):
        self.write_sources([1], "warn")
        self.write("data/s2.toy", "{}")
        done = self.run_toy("--set", "largest.act=skip")
        record = self.run_json()
        self.assertCountEqual(record["files"], os.listdir(self.out))
        self.assertEqual(record["warnings"], ["the toy squeaks\x1b[31m"])
        self.assertEqual(done.stderr, "warning: the toy squeaks\\x1b[31m\n")
        self.assertEqual(
            [tuple(analyzer.values()) for analyzer in record["analyzers"]],
            [
                ("total", "ran", 'the input gives no table "numbers"', 1),
                ("largest", "skipped", "the toy is not in the mood", 0),
            ],
        )

    def test_a_run_in_which_no_analyzer_applies_fails(self):
        self.write("data/s0.toy", "{}")
        self.assert_says(self.run_toy(expect=1), "nothing was analyzed", 'no table "numbers"')

    def test_standard_output_is_a_short_result_or_json_or_nothing(self):
        self.write_sources([1], [20])
        self.assertEqual(
            self.run_toy().stdout,
            "1. [medium] data/s1.toy is the largest\n"
            "   Costs up to 20.0 us.\n"
            "Report: output/echo.json\n",
        )
        printed = json.loads(self.run_toy("--json").stdout)
        self.assertEqual(printed, {**self.run_json(), "findings": self.findings()})
        self.assertEqual(self.run_toy("--quiet").stdout, "")
        self.assertEqual(json.loads(self.run_toy("--set", "echo.file=-").stdout)["count"], 0)

    def test_a_failed_gate_keeps_the_output_and_exits_with_4(self):
        self.write_sources([1])
        self.assert_says(self.run_toy("--set", "echo.act=gate", expect=4), "the total is too high")
        self.assertEqual((self.run_json()["exit_code"], self.totals()), (4, [1]))

    def test_progress_shows_on_a_terminal_and_is_erased(self):
        self.write_sources([1], [2], [3])
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.assertEqual(self.start_toy(stderr=terminal, env={"TERM": "xterm"}).wait(), 0)
        os.write(terminal, b"end")
        os.close(terminal)
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(screen, 4096)
        self.assertIn(b"reading: 2 of 3 sources", shown)
        self.assertTrue(shown.endswith(b"\r\x1b[Kend"), shown)
        self.assertEqual(self.run_toy().stderr, "")


class OutputFolder(toy.TestCase):
    def setUp(self):
        super().setUp()
        self.write_sources([1], [2])

    def test_a_rerun_removes_its_stale_files_and_no_others(self):
        self.run_toy("--set", "echo.file=old.json")
        self.write("output/mine.csv", "kept")
        self.run_toy()
        self.assertCountEqual(os.listdir(self.out), [*self.run_json()["files"], "mine.csv"])
        self.assertNotIn("old.json", self.run_json()["files"])

    def test_a_record_cannot_name_files_outside_its_folder(self):
        self.write_json("output/run.json", {"result_format": 1, "files": ["../p.yaml", None, 5]})
        self.run_toy()
        self.assertTrue((self.dir / "p.yaml").exists())

    def test_a_link_in_the_folder_is_replaced_and_not_followed(self):
        self.out.mkdir()
        (self.out / "totals.csv").symlink_to(self.write("precious", "kept"))
        self.run_toy()
        self.assertEqual(((self.dir / "precious").read_text(), self.totals()), ("kept", [1, 2]))

    def test_an_input_is_never_replaced(self):
        before = toy.snapshot(self.dir / "data")
        done = self.run_toy("--output-dir", "data", "--set", "echo.file=s1.toy", expect=2)
        self.assert_says(done, "data/s1.toy would replace an input")
        self.assertEqual(toy.snapshot(self.dir / "data"), before)

    def test_a_file_name_stays_in_the_folder_and_is_used_once(self):
        self.assert_says(self.run_toy("--set", "echo.file=../out.json", expect=1), "out.json")
        self.assert_says(self.run_toy("--set", "echo.file=totals.csv", expect=2), "written twice")
        self.assertFalse(self.out.exists())
