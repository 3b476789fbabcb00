"""No file of another's is lost, and moeflow's own files neither hide a rank nor pass for one."""

import json
import os
import random
import shutil
import zipfile

import ascend_model
import harness
import job_files
import toy
from job_files import RANKS

STEP_TIMES = (
    "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
    "Communication(Not Overlapped and Exclude Receive),Preparing\n1,1000.0,0,0,0,950.0,1950.0,0,0,2\n"
)


class OthersFiles(toy.TestCase):
    def setUp(self):
        super().setUp()
        self.write_sources([1], [2])

    def test_a_file_in_the_way_is_kept_under_a_new_name(self):
        for name in ("totals.csv", "run.json", "totals.kept-1.csv"):
            self.write(f"output/{name}", f"my {name}")
        done = self.run_toy()
        self.assert_says(done, "output/totals.csv", "totals.kept-2.csv", "run.kept-1.json")
        self.assertEqual(len(self.run_json()["warnings"]), 2)
        self.assertEqual(self.read_text("totals.kept-2.csv"), "my totals.csv")
        self.assertEqual(self.read_text("run.kept-1.json"), "my run.json")
        self.assertEqual((self.totals(), self.run_toy().stderr), ([1, 2], ""))

    def test_a_change_is_noticed_whatever_the_size_and_the_time(self):
        for name, old, new in (("totals.csv", b"total", b"TOTAL"), ("run.json", b"toy", b"TOY")):
            self.run_toy()
            path = self.out / name
            status, changed = path.stat(), path.read_bytes().replace(old, new)
            path.write_bytes(changed)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
            self.assert_says(self.run_toy(), f"output/{name} was changed")
            self.assertEqual((self.out / name.replace(".", ".kept-1.")).read_bytes(), changed)

    def test_a_changed_file_is_not_removed_as_stale(self):
        self.run_toy("--set", "echo.file=old.json")
        self.write("output/old.json", "my notes")
        self.run_toy()
        self.assertEqual(self.read_text("old.json"), "my notes")

    def test_a_rerun_over_a_copy_of_its_results_is_silent(self):
        self.run_toy("--output-dir", "first")
        shutil.copytree(self.dir / "first", self.out, copy_function=shutil.copyfile)
        self.write_sources([5], [6])
        self.assertEqual(self.run_toy().stderr, "")
        self.assertCountEqual(os.listdir(self.out), self.run_json()["files"])

    def test_results_of_version_1_0_are_replaced_unless_they_were_changed(self):
        shutil.copytree(harness.ROOT / "tests/frozen/1.0.0/result", self.out)
        for path in self.out.iterdir():
            os.utime(path, (1000, 1000))
        listed = [name for name in self.run_json()["files"] if (self.out / name).exists()]
        self.assertIn("tables.moeflow", listed)
        shutil.copytree(self.out, self.dir / "changed")
        self.assertEqual(self.run_toy().stderr, "")
        self.assertCountEqual(os.listdir(self.out), self.run_json()["files"])
        self.write("changed/tables.moeflow", "mine now")
        self.assert_says(self.run_toy("--output-dir", "changed"), "tables.kept-1.moeflow")

    def test_a_fifo_or_a_link_is_not_written_through(self):
        self.out.mkdir()
        os.mkfifo(self.out / "run.json")
        os.mkfifo(self.dir / "fifo")
        (self.out / "totals.csv").symlink_to(self.dir / "fifo")
        self.run_toy(timeout_s=60)
        self.assertTrue((self.out / "run.kept-1.json").is_fifo())
        self.assertTrue((self.out / "totals.kept-1.csv").is_symlink())
        self.assertEqual(self.totals(), [1, 2])

    def test_partials_go_through_no_link_and_replace_no_plan_of_anothers(self):
        elsewhere = self.write("elsewhere/plan", "my plan").parent
        self.out.mkdir()
        (self.out / "partials").symlink_to(elsewhere)
        self.assert_says(self.run_toy("--shard", "0/1", expect=1), "is a symbolic link")
        (self.out / "partials").unlink()
        shutil.copytree(elsewhere, self.out / "partials")
        self.assert_says(self.run_toy("--shard", "0/1", expect=1), "partials/plan is in the way")
        self.assertEqual(toy.snapshot(self.out / "partials"), toy.snapshot(elsewhere))


class Profiles(job_files.TestCase):
    def test_the_profilers_file_is_refused_before_any_work(self):
        exports = self.ascend_rank("job", 0) / "ASCEND_PROFILER_OUTPUT"
        self.write(exports / "step_trace_time.csv", STEP_TIMES)
        self.write(exports / "kernel_details.csv", job_files.kernel_csv(0) + "would,be,warned,of\n")
        before = toy.snapshot(self.dir)
        done = self.moeflow("analyze", "kernel_details.csv", "--output-dir", ".", cwd=exports, expect=2)
        self.assertRegex(done.stderr, "^error: .*step_trace_time.csv would replace a file of a profile")
        self.assertEqual(toy.snapshot(self.dir), before)

    def test_a_file_that_the_profiler_wrote_over_a_result_is_left_alone(self):
        exports = self.ascend_rank("job", 0) / "ASCEND_PROFILER_OUTPUT"
        self.moeflow("analyze", exports, "--output-dir", exports)
        self.write(exports / "step_trace_time.csv", STEP_TIMES)
        self.moeflow("analyze", exports, "--output-dir", exports, expect=2)
        self.moeflow("kernels", exports, "--output-dir", exports)
        self.assertEqual((exports / "step_trace_time.csv").read_text(), STEP_TIMES)

    def test_a_named_output_replaces_only_what_moeflow_left(self):
        traces = self.gpu_job()
        self.write("m.json", "my notes")
        self.assertIn("m.kept-1.json", self.moeflow("merge", "job", "-o", "m.json").stderr)
        self.assertEqual(self.moeflow("merge", traces[0], "-o", "m.json").stderr, "")
        changed = (self.dir / "m.json").read_text() + " "
        self.write("m.json", changed)
        self.moeflow("merge", "job", "-o", "m.json")
        kept = [(self.dir / f"m.kept-{number}.json").read_text() for number in (1, 2)]
        self.assertEqual(kept, ["my notes", changed])

    def test_results_beside_a_profile_do_not_hide_it(self):
        culprit = self.ascend_job()[3]
        self.moeflow("analyze", ".", "--output-dir", ".", cwd=culprit)
        self.moeflow("ranks", "job")
        self.assertEqual(self.ranks_read(), RANKS)

    def test_results_of_other_data_do_not_hide_it_either(self):
        self.gpu_job()
        self.moeflow("analyze", self.ascend_rank("other", 0), "--output-dir", "job")
        self.moeflow("ranks", "job")
        self.assertEqual(self.ranks_read(), RANKS)

    def test_its_own_tables_are_no_rank(self):
        self.ascend_job()
        for command in ("analyze", "analyze", "ranks", "ranks"):
            self.assertEqual(self.moeflow(command, "job", "--output-dir", "job").stderr, "")
            self.assertEqual(self.ranks_read(self.dir / "job"), RANKS)

    def test_a_merged_file_is_read_only_when_it_is_alone_or_named(self):
        self.gpu_job()
        self.moeflow("merge", "job", "-o", "alone/m.json")
        shutil.copyfile(self.dir / "alone/m.json", self.dir / "job/all.json")
        self.assertIn("job/all.json was made from other", self.moeflow("ranks", "job").stdout)
        self.assertEqual(self.ranks_read(), RANKS)
        self.moeflow("analyze", "alone")
        self.assertEqual(self.paths_read(), ["alone/m.json"])

    def test_a_rank_that_cannot_be_read_is_a_failed_source(self):
        folders = self.ascend_job()
        (self.dir / "job/rank4_ascend_pt").symlink_to("unmounted")
        self.leave_root()
        for mode in (0, 0o400, 0o100):
            folders[3].chmod(mode)
            self.moeflow("ranks", "job", expect=3)
            folders[3].chmod(0o700)
            failed = [finding["subject"]["path"] for finding in self.findings("data.source_failed")]
            self.assertEqual(failed, ["job/rank3_ascend_pt", "job/rank4_ascend_pt"])
            self.assertIn("rank3_ascend_pt", self.read_text("report.md").replace("\\", ""))

    def test_every_output_is_utf8_whatever_the_paths(self):
        name = os.fsdecode("实验".encode("gbk"))
        self.gpu_job(name)
        self.write(f"{name}/rank4.json", "{")
        self.write(f"{name}/rank0.json", job_files.gpu_trace(0)[:-200])
        self.moeflow("analyze", name, "--with", "xlsx", "--with", "sqlite", expect=3)
        self.moeflow("diff", self.out, f"{name}/rank1.json", "--output-dir", "output/diff", expect=(0, 3))
        for path in self.out.rglob("*.*"):
            if path.suffix == ".xlsx":
                with zipfile.ZipFile(path) as book:
                    [book.read(part).decode() for part in book.namelist() if part.endswith(".xml")]
            elif path.suffix in (".json", ".csv", ".md", ".html"):
                path.read_bytes().decode()
        self.assertEqual(self.paths_read()[1], name.encode(errors="surrogateescape").decode(errors="replace") + "/rank1.json")

    def test_a_suggested_command_works_on_a_path_that_is_not_utf8(self):
        name = os.fsdecode("实验".encode("gbk"))
        self.gpu_job(name)
        self.moeflow("analyze", name)
        command = next(each["next_command"] for each in self.findings() if each["next_command"])
        self.run_program("bash", "-c", f"{harness.MOEFLOW.parent}/{command}")

    def test_a_finding_of_the_source_stage_names_its_source(self):
        traces = self.gpu_job()
        for rank in (1, 2):
            events = json.loads(job_files.gpu_trace(rank))
            events["traceEvents"] += [{"ph": "X", "name": "no time"}] * rank
            self.write_json(traces[rank], events)
        self.moeflow("analyze", "job")
        found = [(each["subject"]["source"], each["title"]) for each in self.findings("data.dropped")]
        self.assertEqual([source for source, _ in found], [1, 2])
        for source, title in found:
            self.assertIn(f"job/rank{source}.json", title)


class Comm(job_files.TestCase):
    def setUp(self):
        super().setUp()
        self.profile = ascend_model.sample().write_prof(self.dir / "in/PROF_1", "timeline")

    def test_a_read_only_profile_gets_its_files_in_the_output_folder(self):
        self.moeflow("comm", "in")
        expected = toy.snapshot(self.profile / "analyze")
        shutil.rmtree(self.profile / "analyze")
        self.leave_root()
        self.profile.chmod(0o555)
        self.addCleanup(self.profile.chmod, 0o755)
        self.assertIn("--output-dir", self.moeflow("comm", "in", expect=1).stderr)
        done = self.moeflow("comm", "in", "--output-dir", "in/out")
        self.assertRegex(done.stderr, "warning: cannot write beside in/PROF_1.*Permission denied")
        self.assertTrue((self.dir / "in/out/report.md").exists())
        self.assertEqual(toy.snapshot(self.dir / "in/out/by-source/0-PROF_1"), expected)
        self.moeflow("analyze", "in")
        self.assertEqual(self.paths_read(), ["in/PROF_1"])

    def test_nothing_is_written_through_a_link(self):
        elsewhere = self.write("elsewhere/communication.json", "mine")
        for link, target in (("analyze", elsewhere.parent), ("analyze/communication.json", elsewhere)):
            (self.profile / link).parent.mkdir(exist_ok=True)
            (self.profile / link).symlink_to(target)
            self.assertIn("is a symbolic link", self.moeflow("comm", "in", expect=1).stderr)
            self.moeflow("comm", "in", "--output-dir", "output")
            self.assertEqual(toy.snapshot(elsewhere.parent), {elsewhere.name: b"mine"})
            (self.profile / link).unlink()

    def test_other_results_are_kept_and_its_own_replaced(self):
        self.write(self.profile / "analyze/communication.json", '{"by": "msprof"}')
        self.assertIn("communication.kept-1.json", self.moeflow("comm", "in").stderr)
        self.assertEqual(self.moeflow("comm", "in", "--rule", "communication").stderr, "")
        self.assertEqual(len(os.listdir(self.profile / "analyze")), 4)


class Sequences(job_files.TestCase):
    """Seeded sequences of commands, with the output inside, beside and equal to the input."""

    NAMES = ["report.md", "run.json", "summary.json", "sources.csv", "steps.csv", "merged.json"]
    # The pictures take the most time, and are files like any other.
    QUICK = "extends: {}\nemitters: [csv, json, markdown]\n"

    def make_job(self, layout, job):
        if layout == "folders":
            return self.ascend_job(job)
        if layout == "files":
            return self.gpu_job(job)
        if layout == "nested":
            return [path.parent for path in self.gpu_job(job, "node{}/trace.json")]
        names = (f"{job}/rank_{rank}/kernel_details.csv" for rank in RANKS)
        return [self.write(name, job_files.kernel_csv(rank)).parent for rank, name in enumerate(names)]

    def meddle(self, dice, folder, precious):
        """A user writes a file of their own, or adds to a result."""
        results = [path for path in folder.glob("*.*") if path.suffix in (".md", ".csv")]
        results = [path for path in sorted(results) if path.read_bytes() not in precious]
        path = dice.choice([*results[:3], folder / dice.choice(self.NAMES)])
        old = path.read_bytes() if path.exists() else b""
        if old not in precious and (not old or path.suffix != ".json"):
            precious.add(self.write(path, old + b'{"note": %d}\n' % len(precious)).read_bytes())

    def run_sequence(self, seed, layout):
        dice, top = random.Random(seed), self.dir / f"{seed}-{layout}"
        job = top / "job"
        ranks = self.make_job(layout, job)
        profiles = toy.snapshot(job)
        precious = set(profiles.values())
        for _ in range(6):
            rank = dice.choice(ranks)
            home = rank if rank.is_dir() else job
            folder = dice.choice([job, job / "out", top / "out", home, home / "a/b", *home.glob("ASCEND*")])
            if dice.random() < 0.6:
                self.meddle(dice, folder, precious)
            source = dice.choice([job, rank])
            command = dice.choice(["analyze", "analyze", "ranks", "kernels", "merge", "shard"])
            if command == "merge" and layout in ("files", "nested"):
                words = ["merge", job]
            elif command == "shard":
                words = ["run", self.dir / "analyze.yaml", source, "--shard", "0/1"]
            else:
                name = command if command != "merge" else "analyze"
                words = ["run", self.dir / f"{name}.yaml", job if name == "ranks" else source]
            self.moeflow(*words, "--output-dir", folder)
            now = toy.snapshot(job)
            self.assertEqual({name: now.get(name) for name in profiles}, profiles)
            self.assertEqual(precious - set(toy.snapshot(top).values()), set())
            found = self.moeflow("query", job, "--sql", "SELECT rank FROM sources").stdout
            self.assertEqual(found.split()[1:], list(map(str, RANKS)), (words, folder))

    def test_no_foreign_byte_is_lost_and_the_ranks_stay(self):
        for command in ("analyze", "ranks", "kernels"):
            self.write(f"{command}.yaml", self.QUICK.format(command))
        for seed in range(int(os.environ.get("MOEFLOW_SEEDS", 1))):
            for layout in ("folders", "files", "nested", "exports"):
                with self.subTest(seed=seed, layout=layout):
                    self.run_sequence(f"{seed}{layout[0]}", layout)
