"""Finding, loading, describing and validating plugins."""

import json
import re
import shutil
import unittest

import examples
import harness
import toy

FAULTY = harness.TEST_PLUGINS / "faulty.so"
EXAMPLES = harness.BUILD / "example-plugins"


class Loading(toy.TestCase):
    def setUp(self):
        super().setUp()
        self.write_sources([1], [2])

    def compile(self, name, code, *flags):
        self.write(f"{name}.c", code)
        (self.dir / "extra").mkdir(exist_ok=True)
        self.run_program("cc", "-shared", "-fPIC", f"{name}.c", "-o", f"extra/{name}.so", *flags)

    def assert_left_out(self, name, *said, env=None):
        """It stops only a command that uses it."""
        flags = ["--plugin-path", "extra"]
        self.assertEqual(self.run_toy(*flags, env=env).stderr, "")
        self.assert_says(self.moeflow("plugins", "list", *flags, env=env), f"{name}.so", *said)
        self.assert_says(self.run_toy(*flags, "--with", name, env=env, expect=2), *said)
        self.assert_says(self.run_toy("--plugin", f"extra/{name}.so", env=env, expect=2), *said)
        done = self.moeflow("plugins", "check", f"extra/{name}.so", env=env, expect=1)
        self.assert_says(done, *said)

    def test_a_missing_library(self):
        self.compile("libgone", "int gone(void) { return 1; }")
        self.compile("needy", "int gone(void); int f(void) { return gone(); }", "-Lextra", "-lgone")
        (self.dir / "extra/libgone.so").unlink()
        self.assert_left_out("needy", "libgone.so: cannot open shared object", "install what it lacks")

    def test_a_missing_symbol(self):
        self.compile("needy", "int gone(void); int f(void) { return gone(); }")
        self.assert_left_out("needy", "undefined symbol: gone", "rebuild it")

    def test_no_entry_point(self):
        self.compile("mute", "int f(void) { return 1; }")
        self.assert_left_out("mute", "undefined symbol: moeflow_plugin", "MF_PLUGIN")

    def test_a_file_that_is_no_library(self):
        self.write("extra/text.so", "words " * 100)
        self.assert_left_out("text", "invalid ELF header")

    def test_a_newer_abi_or_a_broken_declaration(self):
        self.install("test-plugins/faulty.so", self.dir / "extra/faulty.so")
        for fault, said in [
            ("newer-abi", "needs ABI version 2 and this moeflow has 1; upgrade moeflow"),
            ("no-size", "does not set its struct_size"),
            ("no-stage", "has no valid stage"),
            ("column-twice", 'declares column "value" of table "faulty" twice'),
        ]:
            with self.subTest(fault):
                self.assert_left_out("faulty", said, env={"FAULT": fault})

    def test_the_search_path_has_an_order_and_the_first_of_a_name_hides_the_rest(self):
        for folder in ("flag", "env", "file", "."):
            self.install("test-plugins/toy.so", self.dir / folder / "toy.so")
        self.assertEqual(self.run_toy().stderr, "")
        self.write("p.yaml", toy.PIPELINE + "plugin_path: file")
        env = {"MOEFLOW_PLUGIN_PATH": ":env:"}
        self.assert_says(self.run_toy(), "file/toy.so is used, and hides", "rename one")
        self.assert_says(self.run_toy(env=env), "env/toy.so is used")
        self.assert_says(self.run_toy("--plugin-path", "flag", env=env), "flag/toy.so is used")

    def test_analyze_does_without_the_plugins_of_optional_libraries(self):
        shutil.copytree(harness.BUILD / "share" / "moeflow", self.prefix / "share" / "moeflow")
        for plugin in harness.BUILD.glob("lib/moeflow/plugins/*.so"):
            if not re.search(rb"lib(sqlite3|cairo|xlsxwriter)\.so", plugin.read_bytes()):
                shutil.copy(plugin, self.plugins)
        done = self.moeflow("analyze", harness.ROOT / "config" / "check" / "sample")
        self.assert_says(done, 'warning: emitter "png" is not installed')
        self.assertIn("gemm_kernel", self.read_text("report.md"))

    def test_list_and_show_come_from_the_declarations(self):
        self.assertRegex(self.moeflow("plugins", "list").stdout, r"mappers:\n  square +A toy.\n")
        shown = " ".join(self.moeflow("plugins", "show", "largest").stdout.split())
        for part in ('"largest", cross stage', "revisit stage", "act (text) Do it.", "table shares"):
            self.assertIn(part, shown)
        (echo,) = json.loads(self.moeflow("plugins", "show", "echo", "--json").stdout)
        self.assertIn(echo, json.loads(self.moeflow("plugins", "list", "--json").stdout))
        self.assertEqual(echo["options"][6]["choices"], ["red", "green"])
        self.assert_says(self.moeflow("plugins", "show", "ehco", expect=2), 'did you mean "echo"')


class Check(harness.TestCase):
    def check(self, plugin, *flags, fault="", expect=0):
        done = self.moeflow("plugins", "check", plugin, *flags, env={"FAULT": fault}, expect=expect)
        self.assertEqual(list(self.dir.glob("output")), [])
        return done

    def test_a_sound_plugin_passes_every_check(self):
        lines = self.check(FAULTY).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines], [*["ok"] * 5, str(FAULTY)])

    def test_a_shorter_descriptor_is_not_read_past_its_end(self):
        self.check(FAULTY, fault="older-headers")

    def test_each_fault_fails_its_check(self):
        for fault, check, said in [
            ("crash-on-load", "it cannot be loaded", "signal 5"),
            ("wrong-default", "declarations", 'option "size" with a wrong default'),
            ("reserved-option", "declarations", 'option "when"'),
            ("no-column-help", "declarations", 'column "value" of "faulty" without help'),
            ("unknown-need", "declarations", 'no column "nmae"'),
            ("crash-on-empty", "a run on empty tables", 'analyzer "faulty" crashed'),
            ("mute-failure", "a run on empty tables", "without saying why"),
            ("undeclared", "a run on empty tables", '"secret" is created but not listed'),
            ("undeclared-section", "a run on empty tables", "hint: add MF_REPORT_TABLES"),
            ("crash-on-rows", "a run on sample tables", "signal 5"),
            ("failure", "a run on sample tables", "it does not feel like it"),
            ("print", "a run on sample tables", "it printed: chatter"),
            ("process-id", "the same results a second time", "other results"),
            ("string-id", "the same results a second time", "other results"),
            ("thread-count", "the same results a second time", "other results"),
        ]:
            with self.subTest(fault):
                done = self.check(FAULTY, fault=fault, expect=1)
                self.assertIn(f"fails the check: {check}\n", done.stderr)
                self.assertIn(said, done.stderr)

    def test_what_did_not_run_is_not_called_ok(self):
        self.assertRegex(self.check(EXAMPLES / "strace.so").stdout, "partly .* try --sample")

    def test_a_name_that_is_taken_is_pointed_out(self):
        copy = shutil.copy(FAULTY, self.dir / "copy.so")
        done = self.check(copy, "--plugin-path", harness.TEST_PLUGINS)
        self.assertRegex(done.stdout, r"hides that of .*faulty\.so; rename it")

    def test_every_example_passes(self):
        for plugin in sorted(EXAMPLES.glob("*.so")):
            with self.subTest(plugin.name):
                self.check(plugin)

    @unittest.skipIf(toy.IS_SANITIZED, "it is slow there, and their own tests run them sanitized")
    def test_every_shipped_plugin_passes(self):
        """But for diff, which needs the two inputs of its own command."""
        for plugin in sorted(harness.BUILD.glob("lib/moeflow/plugins/*.so")):
            with self.subTest(plugin.name):
                if plugin.stem != "diff":
                    self.check(plugin, *(["--with", "timelines"] if plugin.stem == "merge" else []))


class Scaffold(harness.TestCase):
    """test_package builds and runs the scaffolds."""

    def test_the_name_is_the_folders_unless_given(self):
        self.moeflow("plugins", "new", "deep/slow-start/", "--kind", "analyzer")
        code = (self.dir / "deep/slow-start/plugin.c").read_text()
        self.assertIn('.name = "slow-start"', code)
        self.assertIn('"slow_start.long_span"', code)
        self.assertIn("plugin-2-v1-0.so", self.moeflow("plugins", "new", "2 v1.0", "--kind=mapper").stdout)
        self.moeflow("plugins", "new", "a folder", "--kind", "input", "--name", "mine")
        self.assertIn("use: mine", (self.dir / "a folder/pipeline.yaml").read_text())

    def test_nothing_is_overwritten_and_mistakes_leave_nothing(self):
        self.write("taken/plugin.c", "mine")
        for arguments, said in [
            (["taken", "--kind", "input"], "taken is not empty"),
            (["new"], "--kind is missing"),
            (["new", "--kind", "analyser"], 'did you mean "analyzer"'),
            (["new", "--kind", "input", "--name", "a b"], "is no name for a plugin"),
            (["union", "--kind", "analyzer"], 'the name "union" is taken'),
        ]:
            self.assertIn(said, self.moeflow("plugins", "new", *arguments, expect=2).stderr)
        self.assertEqual(toy.snapshot(self.dir), {"taken/plugin.c": b"mine"})


class Examples(examples.Answers, harness.TestCase):
    folder = EXAMPLES
