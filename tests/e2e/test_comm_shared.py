"""`moeflow comm` against the output of msprof, and against results captured on hardware."""

import shutil

import harness
from comm_case import DATABASE, MATRIX, TIMES, TOTAL, CommCase, load, read_tables

DATA = harness.SHARED_DATA / "msprof"


def captured_ops(path):
    """The ops of a PyTorch profiler's file, out of their steps, by name."""
    parts = [part for step in load(path).values() for part in step.values()]
    return {key.split("@")[0]: value for part in parts for key, value in part.items()}


@harness.needs_shared_data
class SharedCase(CommCase):
    def copy(self, name):
        target = shutil.copytree(DATA / name, self.dir / name, copy_function=shutil.copyfile)
        for folder in [target, *target.glob("**/")]:
            folder.chmod(0o755)
        return target

    def ranks_in(self, parent):
        infos = parent.glob("PROF_*/device_*/info.json.?")
        found = {int(load(info)["rank_id"]): info.parents[1] for info in infos}
        self.assertTrue(found)
        return found.items()

    def remove_sqlite(self, parent):
        for folder in list(parent.glob("PROF_*/*/sqlite")):
            shutil.rmtree(folder)


class EqualsMsprof(SharedCase):
    def check(self, case, from_timeline=False):
        parent = self.copy(f"{case}/input")
        if from_timeline:
            self.remove_sqlite(parent)
        self.moeflow("comm", parent)
        for rank, folder in self.ranks_in(parent):
            ours, theirs = folder / "analyze", DATA / case / "expected" / f"rank{rank}"
            for name in (TIMES, MATRIX):
                self.assert_same(load(ours / name), load(theirs / name), path=(rank, name))
            self.assert_same(
                dict(sorted(read_tables(ours / DATABASE).items())),
                dict(sorted(read_tables(theirs / DATABASE).items())),
                path=(rank,),
            )

    def test_four_ranks(self):
        self.check("made_4rank")

    def test_four_ranks_from_the_timeline(self):
        self.check("made_4rank", from_timeline=True)

    def test_edges(self):
        self.check("made_edges")

    def test_910b(self):
        self.check("prof_910b_derived")

    def test_910b_from_the_timeline_and_its_slices(self):
        self.check("prof_910b_derived", from_timeline=True)


class EqualsCaptures(SharedCase):
    def assert_captured(self, results, captured):
        ours = {key.split("@")[0]: value for key, value in load(results / TIMES).items()}
        theirs = captured_ops(captured / TIMES)
        del ours[TOTAL], theirs["Total Op Info"]
        for name, op in theirs.items():
            buckets = ours[name]["Communication Bandwidth Info"]
            for absent in set(buckets) - set(op["Communication Bandwidth Info"]):
                self.assertEqual(buckets.pop(absent)["Transit Size(MB)"], 0)
        self.assert_same(ours, theirs, ordered=False)

        links = {key.split("@")[0]: value for key, value in load(results / MATRIX).items()}
        examples = [
            (link, figures)
            for entry in captured_ops(captured / MATRIX).values()
            for link, figures in entry.items()
            if figures.get("Op Name")
        ]
        self.assertTrue(examples)
        for link, figures in examples:
            name = figures.pop("Op Name")
            self.assert_same(links[name][link], figures, ordered=False, path=(name, link))

    def test_910b_by_the_legacy_rule(self):
        parent = self.copy("prof_910b_derived/input")
        for form in ("sqlite", "timeline"):
            with self.subTest(form):
                done = self.moeflow("comm", parent, "--plane-rule", "legacy")
                self.assertNotIn("no transit", done.stderr)
                for rank, folder in self.ranks_in(parent):
                    captured = DATA / "prof_910b_derived" / "captured" / f"rank{rank}"
                    self.assert_captured(folder / "analyze", captured)
                self.remove_sqlite(parent)

    def test_910b_by_the_current_rule_warns(self):
        done = self.moeflow("comm", self.copy("prof_910b_derived/input"))
        self.assertRegex(done.stderr, "warning: .* no transit.*--plane-rule legacy")

    def test_910a_timelines_by_both_rules(self):
        parent = self.copy("torch_910a_text_l1")
        for rule in ("current", "legacy"):
            self.moeflow("comm", parent, "--plane-rule", rule)
            for rank in (0, 1):
                folder = parent / f"rank{rank}_ascend_pt"
                self.assert_captured(folder / "analyze", folder / "ASCEND_PROFILER_OUTPUT")

    def test_910a_unified_database(self):
        parent = self.copy("torch_910a_db_l1")
        self.moeflow("comm", parent, "--type=db")
        for rank in (0, 1):
            folder = parent / f"rank{rank}_ascend_pt"
            ours = read_tables(folder / "analyze" / DATABASE)
            theirs = read_tables(folder / "ASCEND_PROFILER_OUTPUT" / "analysis.db")
            starts = [
                side["CommAnalyzerTime"]["rows"][0]["start_timestamp"] for side in (ours, theirs)
            ]
            for row in ours["CommAnalyzerTime"]["rows"]:
                row["start_timestamp"] += starts[1] - starts[0]
            for table in ("CommAnalyzerTime", "CommAnalyzerBandwidth"):
                for row in theirs[table]["rows"]:
                    del row["step"], row["type"]
                self.assert_same(ours[table]["rows"], theirs[table]["rows"], path=(rank, table))

    def test_level_0_is_refused(self):
        done = self.moeflow("comm", self.copy("torch_910a_text_l0"), expect=1)
        self.assertIn("level 0", done.stderr)


class Report(SharedCase):
    def test_totals_and_the_late_rank(self):
        done = self.moeflow("comm", self.copy("made_4rank/input"), "--output-dir", self.out)
        for row in self.read_csv("comm_summary.csv"):
            path = DATA / "made_4rank" / "expected" / f"rank{row['rank']}" / TIMES
            total = load(path)[TOTAL]["Communication Time Info"]
            for part in ("Elapse", "Transit", "Wait", "Idle"):
                ours_ms = float(row[f"{part.lower()}_us"]) / 1000
                self.assertAlmostEqual(ours_ms, total[f"{part} Time(ms)"], places=5)
        self.assertIn("Rank 2 waits least", done.stdout)
        transports = {
            (row["src_rank"], row["dst_rank"]): row["transport"]
            for row in self.read_csv("comm_links.csv")
        }
        self.assertEqual(len(transports), 12)
        self.assertEqual(
            [transports[link] for link in [("0", "1"), ("3", "2"), ("1", "3")]],
            ["HCCS", "PCIE", "RDMA"],
        )

    def test_stored_results_in_global_ranks(self):
        self.moeflow("comm", DATA / "torch_cann83_4rank", "--output-dir", self.out)
        links = self.read_csv("comm_links.csv")
        busy = {(row["src_rank"], row["dst_rank"]) for row in links if int(row["size_bytes"]) > 1e6}
        self.assertEqual(
            busy, {(a, b) for pair in ("01", "23", "02", "13") for a, b in (pair, pair[::-1])}
        )
        (first, *_) = self.read_csv("comm_summary.csv")
        self.assertEqual((first["elapse_us"], first["untimed_ops"]), ("420174.26", "8"))
