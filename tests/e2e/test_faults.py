"""Whatever goes wrong, the output folder holds the earlier result or the new one, whole.

The sweeps try a sample of the allocations; MOEFLOW_SWEEP=all tries every one.
"""

import os
import shutil
import signal
import sys
import unittest

import harness
import toy

SAMPLED_ALLOCATIONS = 120


class Faults(toy.TestCase):
    def setUp(self):
        super().setUp()
        self.write_sources([10], [20])
        self.run_toy("--set", "echo.file=earlier.json")
        self.earlier = toy.snapshot(self.out)
        self.write_sources([1], [2])

    def assert_untouched(self):
        self.assertEqual(toy.snapshot(self.out), self.earlier)
        self.assert_no_litter()


class Failures(Faults):
    def test_a_step_that_fails_or_crashes_late_leaves_the_earlier_result(self):
        for action in ("fail", "crash", "exit", "panic"):
            self.assert_says(self.run_toy("--set", f"echo.act={action}", expect=1), 'emitter "echo"')
            self.assert_untouched()

    def test_a_file_that_outgrows_the_disk(self):
        self.as_user = ["prlimit", "--fsize=50000"]
        done = self.run_toy("--set", "echo.count=60000", expect=1)
        self.assert_says(done, "cannot write output/echo.json", "free space")
        self.assert_untouched()

    def test_a_read_only_folder_is_refused_before_the_sources_are_read(self):
        (self.dir / "log").unlink()
        self.leave_root()
        self.out.chmod(0o555)
        self.addCleanup(self.out.chmod, 0o755)
        for flags in (["--output-dir", "output"], ["--output-dir", "output/new"], ["--shard", "0/1"]):
            self.assert_says(self.run_toy(*flags, expect=1), "output", "Permission denied")
        self.assertEqual(self.log("read"), [])
        self.assert_says(self.run_toy(expect=1), "Permission denied")
        self.assert_untouched()

    def test_a_read_only_source_folder_costs_only_the_source_that_writes_there(self):
        self.write_sources([3], folder="data/locked")
        self.leave_root()
        (self.dir / "data/locked").chmod(0o555)
        self.addCleanup((self.dir / "data/locked").chmod, 0o755)
        done = self.run_toy("--set", "listing.beside=true", expect=3)
        self.assert_says(done, "cannot write data/locked/s0.toy.txt: Permission denied")
        self.assertEqual(self.totals(), [1, 2])

    def test_other_things_in_the_way(self):
        self.assert_says(self.run_toy("--output-dir", "p.yaml", expect=1), "Not a directory")
        self.assert_says(self.run_toy(env={"TMPDIR": "absent"}, expect=1), "set TMPDIR")
        (self.out / "echo.json").mkdir()
        self.assert_says(self.run_toy(expect=1), "output/echo.json: Is a directory")
        self.assert_untouched()

    def test_a_reader_that_leaves_is_no_failure(self):
        for flags in ([], ["--set", "echo.file=-", "--set", "echo.count=900000"]):
            unread, pipe = os.pipe()
            os.close(unread)
            process = self.start_toy(*flags, stdout=pipe)
            os.close(pipe)
            self.assertEqual((process.communicate()[1], process.returncode), ("", 0))
            self.assertEqual(self.totals(), [1, 2])

    def test_standard_output_on_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            process = self.start_toy("--set", "echo.file=-", stdout=full)
        self.assertIn("cannot write standard output: No space", process.communicate()[1])
        self.assertEqual(process.returncode, 1)
        self.assert_untouched()

    def test_closed_standard_streams_do_not_turn_into_other_files(self):
        self.write_sources("warn")
        self.as_user = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
        self.run_toy(timeout_s=20)
        self.assertEqual((self.totals(), self.read_text("listing.txt")), ([1, 2], "[1|2]"))


class Signals(Faults):
    def start_waiting(self, *flags):
        waiting_count = len(self.log("wait"))
        process = self.start_toy(*flags)
        toy.wait_until(lambda: len(self.log("wait")) > waiting_count, "the toy waits")
        return process

    def test_a_signal_stops_every_process_and_leaves_nothing(self):
        for number, send in [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)]:
            for sources, flags in [([[1], "wait"], []), ([[1], [2]], ["--set", "echo.act=wait"])]:
                self.write_sources(*sources)
                process = self.start_waiting(*flags)
                send(process.pid, number)
                # The pipes end only when the workers have ended too.
                said = process.communicate(timeout=60)[1]
                self.assertEqual(said, "error: interrupted; no result was written\n")
                self.assertEqual(process.returncode, -number)
                self.assert_untouched()

    def test_the_next_run_removes_what_a_killed_one_left(self):
        process = self.start_waiting("--set", "echo.act=wait")
        process.kill()
        process.communicate(timeout=60)
        self.assertNotEqual(list(self.out.glob(".moeflow-*")), [])
        self.run_toy()
        self.assert_no_litter()


class Sweeps(Faults):
    def setUp(self):
        super().setUp()
        self.kept = shutil.copytree(self.out, self.dir / "kept")
        self.run_toy("--jobs", 1)
        self.new = toy.snapshot(self.out)

    def sabotage(self, mode, event):
        """Runs on the earlier result. Gives the exit code, the messages and the count of events."""
        shutil.rmtree(self.out)
        shutil.copytree(self.kept, self.out)
        counter = self.write("counter", bytes(8))
        env = {
            "LD_PRELOAD": str(harness.BUILD / "saboteur.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "SABOTEUR": f"{mode}:{event}",
            "SABOTEUR_COUNTER": str(counter),
        }
        del self.env["TOY_LOG"]
        process = self.start_toy("--jobs", 1, env=env)
        self.env["TOY_LOG"] = str(self.dir / "log")
        said = process.communicate(timeout=60)[1]
        self.assertNotRegex(said, harness.SANITIZER_REPORT)
        return process.returncode, said, int.from_bytes(counter.read_bytes(), sys.byteorder)

    def sweep(self, mode, most=None):
        """Yields each sabotaged run's exit code and messages, and the result that it left."""
        event_count = self.sabotage(mode, 0)[2]
        self.assertGreater(event_count, 10)
        stride = max(event_count // most, 1) if most and "MOEFLOW_SWEEP" not in os.environ else 1
        for event in range(event_count, 0, -stride):
            code, said, _ = self.sabotage(mode, event)
            left = {name: data for name, data in toy.snapshot(self.out).items() if name[0] != "."}
            state = "earlier" if left == self.earlier else "new" if left == self.new else "other"
            yield f"{mode}:{event} exits with {code}: {said}", code, said, state

    def check_failures(self, mode, cause, most=None):
        """Gives the exit codes of the runs that noticed."""
        codes = set()
        for story, code, said, state in self.sweep(mode, most):
            with self.subTest(story):
                self.assertNotIn("signal", said)
                if code == 0 and not said:
                    self.assertEqual(state, "new")
                    continue
                codes.add(code)
                self.assertRegex(said, cause)
                if code in (0, 3):  # a revisit or a source was lost, and the result says so
                    self.assertRegex(" ".join(self.run_json()["warnings"]), cause)
                    self.assertCountEqual(os.listdir(self.out), self.run_json()["files"])
                else:
                    self.assertEqual(code, 1)
                    self.assertEqual(state, "new" if "was written" in said else "earlier")
        self.assert_no_litter()
        return codes

    def test_the_disk_fills_at_each_write(self):
        self.assertEqual(self.check_failures("disk", "No space left"), {1})

    @unittest.skipIf(toy.IS_SANITIZED, "the sanitizer has its own allocator")
    def test_each_allocation_fails(self):
        codes = self.check_failures("memory", "out of memory", SAMPLED_ALLOCATIONS)
        self.assertLessEqual({1, 3}, codes)

    def test_a_signal_comes_at_each_write(self):
        for mode in ("int", "kill"):
            states = set()
            for story, code, _, state in self.sweep(mode):
                states.add(state)
                self.assertIn(state, ["new"] if code == 0 else ["earlier", "new"], story)
                if mode == "int":
                    self.assertEqual(code, 0 if state == "new" else -signal.SIGINT, story)
                    self.assert_no_litter()
            self.assertEqual(states, {"earlier", "new"})
