"""What earlier versions recorded in tests/frozen/ still works. See docs/development.md.

A baseline of this build is checked too, which tests the recording and the checks themselves.
"""

import csv
import re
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
import sdk_signatures  # noqa: E402

BASELINES = sorted(freeze.FROZEN.glob("*.*.*"), key=lambda path: list(map(int, path.name.split("."))))
WORK = Path(tempfile.gettempdir())


def setUpModule():
    global WORK
    if toy.IS_SANITIZED or not shutil.which("abidw") or not shutil.which("clang"):
        raise unittest.SkipTest("it needs a release build, libabigail and clang")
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


class Sdk(harness.TestCase):
    def lost(self, baseline, present):
        return sorted(set((baseline / "sdk.txt").read_text().splitlines()) - present)

    def test_every_recorded_declaration_stands(self):
        present = set((WORK / "present/sdk.txt").read_text().splitlines())
        self.assertGreater(sum(" function " in fact for fact in present), 369)
        # The record of 1.1.0 is the first with signatures, and has those of 1.0.0.
        for baseline in BASELINES[1:]:
            self.assertEqual(self.lost(baseline, present), [], baseline.name)

    def test_a_change_is_noticed(self):
        include = shutil.copytree(harness.ROOT / "sdk/include", self.dir / "include")
        changes = [
            ("general/sort.h", "size_t count, double fraction", "size_t count, float fraction", "mf_quantile_sorted"),
            ("general/sort.h", "(*mf_row_compare)(const void", "(*mf_row_compare)(void", "type mf_row_compare"),
            ("general/text.h", "size_t size_bytes", "uint32_t size_bytes", "member mf_buffer"),
            ("vendor/kernel_launches.h", "MF_TOOL_MCU", "MF_TOOL_OTHER", "enumerator MF_TOOL_MCU"),
            ("report/workbook.h", "MF_WORKBOOK_TABLES", "MF_SHEETS", "macro MF_WORKBOOK_TABLES"),
            ("sched.h", "vendor/sched.h", "vendor/hccl.h", "includes sdk/vendor/sched.h"),
        ]
        for header, old, new, _ in changes:
            changed = include / "moeflow/sdk" / header
            changed.write_text(changed.read_text().replace(old, new))
        lost = self.lost(WORK / "present", sdk_signatures.signatures(include, harness.ROOT / "include"))
        for *_, name in changes:
            self.assertIn(name, "\n".join(lost))

    def test_no_promised_header_includes_a_draft(self):
        headers = [path for path in harness.ROOT.glob("sdk/include/**/*.h") if path.parent.name != "draft"]
        self.assertEqual([path.name for path in headers if re.search("#include.*draft/", path.read_text())], [])


class Abi(harness.TestCase):
    def compare(self, baseline, include, strictness, expect):
        library = freeze.build_abi_library(include, self.dir)
        command = ["abidiff", "--no-default-suppression", "--no-architecture", strictness]
        return self.run_program(*command, baseline / "abi.xml", library, expect=expect).stdout

    def test_the_abi_is_that_of_the_latest_baseline(self):
        """There are no suppressions, so even growth fails until a new version records it."""
        self.compare([WORK / "present", *BASELINES][-1], harness.ROOT / "include", "--harmless", expect=0)

    def test_the_abi_has_only_gained_types_and_enumerators_since_each_baseline(self):
        for baseline in BASELINES:
            self.compare(baseline, harness.ROOT / "include", "--no-added-syms", expect=0)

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
                for strictness in ("--harmless", "--no-added-syms"):
                    self.assertIn("change", self.compare(WORK / "present", include, strictness, expect=(4, 12)))
