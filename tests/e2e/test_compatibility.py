"""What earlier versions recorded in tests/frozen/ still works. See docs/compatibility.md.

A baseline of this build is checked too, which tests the recording and the checks themselves.
"""

import csv
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import examples
import harness
import toy

sys.path.append(str(harness.ROOT / "scripts"))
import freeze  # noqa: E402

BASELINES = sorted(freeze.FROZEN.glob("*.*.*"), key=lambda path: list(map(int, path.name.split("."))))
WORK = Path(tempfile.gettempdir())


def setUpModule():
    global WORK
    if toy.IS_SANITIZED or not shutil.which("abidw"):
        raise unittest.SkipTest("it needs a release build and libabigail")
    folder = tempfile.TemporaryDirectory(prefix="moeflow-baseline-")
    unittest.addModuleCleanup(folder.cleanup)
    WORK = Path(folder.name)
    freeze.record(harness.BUILD, WORK / "present")


class Promises(examples.Answers):
    """For a test case with a `baseline`. The examples are its own, built with its ABI headers."""

    @classmethod
    def setUpClass(cls):
        cls.baseline = cls.baseline or WORK / "present"
        cls.folder = WORK / f"examples-{cls.baseline.name}"
        flags = [f"-DCMAKE_{language}_FLAGS=-I'{cls.baseline}/include'" for language in ("C", "CXX")]
        examples.build(harness.BUILD, cls.baseline / "examples", cls.folder, *flags)

    def test_no_flag_option_table_or_column_has_gone_or_changed(self):
        recorded = set((self.baseline / "interface.txt").read_text().splitlines())
        self.assertLessEqual({"command analyze --trace", "table sources place 2 path"}, recorded)
        present = freeze.interface(harness.MOEFLOW, harness.ROOT / "include")
        self.assertEqual(sorted(recorded - present), [])

    def test_pipelines_and_profiles_are_valid(self):
        for pipeline in sorted(self.baseline.glob("pipelines/*.yaml")):
            self.moeflow("check", pipeline)
        for profile in sorted(self.baseline.glob("profiles/*.yaml")):
            self.moeflow("check", self.baseline / "pipelines/analyze.yaml", "--profile", profile)

    def assert_has_recorded_summary(self, rows):
        with open(self.baseline / "result/phase_summary.csv", newline="", encoding="utf-8") as file:
            recorded = list(csv.DictReader(file))
        self.assertGreater(len(recorded), 5)
        self.assertEqual([{key: row[key] for key in recorded[0]} for row in rows], recorded)

    def test_the_pipeline_gives_the_recorded_figures(self):
        pipeline = ["run", self.baseline / "pipelines/analyze.yaml", self.baseline / "trace.json.gz"]
        self.moeflow(*pipeline, "--profile", self.baseline / "profiles/fused-deep-moe.yaml")
        self.assert_has_recorded_summary(self.read_csv("phase_summary.csv"))
        self.moeflow(*pipeline, "--phase-map", self.baseline / "phase_map.yaml")

    def test_the_result_folder_is_an_input(self):
        self.moeflow("analyze", self.baseline / "result")
        self.assert_has_recorded_summary(self.read_csv("phase_summary.csv"))

    def test_the_partials_reduce(self):
        shutil.copytree(self.baseline / "sharded", self.out)
        self.moeflow("reduce", self.out, env={"MOEFLOW_PLUGIN_PATH": str(self.folder)})
        self.assertEqual([finding["impact_us"] for finding in self.findings()], [39000, 19000])
        self.assertEqual(self.read_text("stacks.folded"), "read 29000000\nread 49000000\n")


for recorded in [*BASELINES, None]:
    name = "Version_" + (recorded.name.replace(".", "_") if recorded else "present")
    globals()[name] = type(name, (Promises, harness.TestCase), {"baseline": recorded})


class Abi(harness.TestCase):
    def compare(self, baseline, include, expect):
        """There are no suppressions, so even growth fails until a new version records it."""
        library = freeze.build_abi_library(include, self.dir)
        command = ["abidiff", "--no-default-suppression", "--no-architecture", "--harmless"]
        return self.run_program(*command, baseline / "abi.xml", library, expect=expect).stdout

    def test_the_abi_is_that_of_the_latest_baseline(self):
        self.compare([WORK / "present", *BASELINES][-1], harness.ROOT / "include", expect=0)

    def test_a_change_is_noticed(self):
        for header, old, new in [
            ("plugin.h", "int (*probe)(mf_context *ctx,", "int (*probe)(mf_context *ctx, int extra,"),
            ("host.h", "MF_FILE_PART = 8", "MF_FILE_PART = 16"),
            ("table.h", "uint32_t decimals;", "uint64_t decimals;"),
            ("host.h", "const char *version;", "const char *version, *inserted;"),
        ]:
            with self.subTest(new):
                include = shutil.copytree(harness.ROOT / "include", self.dir / "include", dirs_exist_ok=True)
                changed = include / "moeflow" / header
                changed.write_text(changed.read_text().replace(old, new))
                self.assertIn("change", self.compare(WORK / "present", include, expect=(4, 12)))
