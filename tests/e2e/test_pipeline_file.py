"""Pipeline files and command lines: what they mean, and what their mistakes are told."""

import json

import toy

ECHO = """\
params:
  text: {default: plain, help: What to say., aliases: [-t, --say]}
  count: {type: count, default: 1}
  place: {type: path, default: here.txt}
  colors: {type: list, choices: [red, green]}
  loud: {default: false}
  mode: {choices: [fast, slow], default: fast}
input: {use: toy, path: ../data/*.toy}
emitters:
  - {use: echo, text: "<${text}> $${text}", count: "${count}", path: "${place}", words: "${colors}"}
  - {use: echo, file: loud.json, when: loud}
  - {use: echo, file: calm.json, unless: loud}
  - {use: echo, file: slow.json, when: mode=slow}
output_dir: ../output
"""


class Meaning(toy.TestCase):
    def setUp(self):
        super().setUp()
        self.write_sources([1, 2], [3])
        self.write("config/echo.yaml", ECHO)

    def echoed(self, *arguments):
        self.moeflow("run", "config/echo.yaml", *arguments)
        return self.read_json("echo.json")

    def test_defaults_apply_and_paths_are_relative_to_the_file(self):
        echoed = self.echoed()
        self.assertEqual((echoed["text"], echoed["count"]), ("<plain> ${text}", 1))
        self.assertEqual(echoed["path"], "config/here.txt")
        self.assertEqual(len(self.run_json()["sources"]), 2)

    def test_params_are_flags_in_every_spelling(self):
        for flags in (["--text", "a b"], ["--text=a b"], ["-t", "a b"], ["--say", "a b"]):
            self.assertEqual(self.echoed(*flags)["text"], "<a b> ${text}")
        echoed = self.echoed("--place", "there.txt", "--colors", "RED", "--colors=green")
        self.assertEqual((echoed["path"], echoed["words"]), ("there.txt", ["red", "green"]))

    def test_a_value_is_not_substituted_again(self):
        self.assertEqual(self.echoed("--text", "${count}")["text"], "<${count}> ${text}")

    def test_conditions_choose_steps(self):
        self.echoed()
        self.assertEqual(self.run_json()["files"][:-2], ["echo.json", "calm.json"])
        self.echoed("--loud", "--mode", "slow")
        self.assertEqual(self.run_json()["files"][:-2], ["echo.json", "loud.json", "slow.json"])

    def test_set_wins_over_the_file_and_values_have_units(self):
        self.run_toy("--set", "echo.pause=1.5ms", "--set", "echo.share=5%")
        echoed = self.read_json("echo.json")
        self.assertEqual((echoed["pause_ns"], echoed["share"]), (1_500_000, 0.05))

    def test_help_lists_the_params(self):
        text = " ".join(self.moeflow("run", "config/echo.yaml", "--help").stdout.split())
        self.assertIn("--text, -t, --say TEXT What to say. Default: plain.", text)
        self.assertIn("One of: fast, slow.", text)
        self.assertIn("--output-dir", text)

    def test_paths_on_the_command_line_replace_the_inputs(self):
        self.run_toy("data/s1.toy")
        self.assertEqual(self.totals(), [3])

    def test_labels_become_a_column(self):
        inputs = "[{use: toy, path: data/s1.toy, label: old}, {path: data/s0.toy, label: new}]"
        self.write("p.yaml", toy.PIPELINE.replace("{use: toy, path: data}", inputs))
        self.run_toy()
        rows = [(row["source"], row["label"], row["squares"]) for row in self.read_csv("totals.csv")]
        self.assertEqual(rows, [("0", "old", "9"), ("1", "new", "5")])

    def test_steps_run_in_the_order_of_their_needs(self):
        self.write("p.yaml", toy.PIPELINE.replace("total, largest", "largest, total"))
        self.run_toy()
        self.assertEqual([row["of"] for row in self.read_csv("shares.csv")], ["6", "6"])

    def test_a_step_brings_what_it_builds_on(self):
        self.write("p.yaml", "input: {path: data}\nanalyzers: [bringer]\nemitters: csv")
        self.run_toy()
        self.assertEqual(self.totals(), [3, 3])

    def test_a_pipeline_extends_another(self):
        self.write("more/p.yaml", "extends: ../config/echo.yaml\nmappers: [square]\nanalyzers: total")
        self.moeflow("run", "more/p.yaml", "--with", "csv", "-t", "inherited")
        self.assertEqual(self.totals(), [3, 3])
        self.assertIn("<inherited>", self.read_json("echo.json")["text"])

    def test_anchors_and_merge_keys(self):
        emitters = "[&first {use: echo, text: shared, count: 2}, {<<: *first, file: b.json, count: 3}]"
        self.write("p.yaml", f"input: {{path: data}}\nemitters: {emitters}")
        self.run_toy()
        second = self.read_json("b.json")
        self.assertEqual((second["text"], second["count"]), ("shared", 3))

    def test_files_as_editors_save_them(self):
        text = "---\n# 注释\n" + toy.PIPELINE + "...\n"
        for saved in (text.replace("\n", "\r\n"), "\ufeff" + text, text.encode("utf-16")):
            self.write("p.yaml", saved)
            self.run_toy()
            self.assertEqual(self.totals(), [3, 3])

    def test_an_optional_step_that_is_not_installed_is_skipped_with_a_warning(self):
        self.write("p.yaml", toy.PIPELINE.replace("echo", "{use: png, optional: true, size: 3}"))
        self.assert_says(self.run_toy(), 'warning: emitter "png" is not installed')
        self.assertIn("png", self.run_json()["warnings"][0])

    def test_check_reads_no_data_and_writes_nothing(self):
        self.assertEqual(self.moeflow("check", "p.yaml").stdout, "p.yaml is valid\n")
        self.assertEqual(self.log("read"), [])
        self.assertFalse(self.out.exists())


class Mistakes(toy.TestCase):
    def assert_refused(self, text, *parts):
        """`run` and `check` say the same, before any data is read."""
        self.write_sources([1])
        self.write("p.yaml", text)
        done = self.run_toy(expect=2)
        self.assertEqual(done.stderr.count("error: "), 1, done.stderr)
        self.assert_says(done, *parts)
        self.assertEqual(self.moeflow("check", "p.yaml", expect=2).stderr, done.stderr)
        self.assertEqual((done.stdout, self.log("read"), self.out.exists()), ("", [], False))

    def test_unknown_names_get_the_line_and_the_nearest_name(self):
        for right, wrong, line, nearest in [
            ("analyzers", "analysers", 3, "analyzers"),
            ("largest", "lagrest", 3, "largest"),
            ("use: toy", "use: tou", 1, "toy"),
            ("path", "paht", 1, "path"),
            ("echo", "{use: echo, cuont: 1}", 4, "count"),
            ("echo", "{use: echo, words: [gren]}", 4, "green"),
            ("echo", "{use: echo, text: '${lnag}'}", 4, "lang"),
            ("echo", "{use: echo, when: qiuet}", 4, "quiet"),
        ]:
            with self.subTest(wrong):
                text = toy.PIPELINE.replace(right, wrong)
                self.assert_refused(text, f"p.yaml:{line}:", f'did you mean "{nearest}"')

    def test_a_step_that_is_switched_off_is_checked_too(self):
        self.assert_refused("emitters:\n  - {use: echo, when: false, txet: a}", "p.yaml:2:", "txet")

    def test_values_of_the_wrong_type(self):
        for option in ("count: -1", "count: 1.5", "pause: 5", "share: half", "text: [a]"):
            with self.subTest(option):
                self.assert_refused(f"emitters:\n  - use: echo\n    {option}", "p.yaml:3:")

    def test_a_missing_need_names_the_step_to_add(self):
        self.assert_refused(
            toy.PIPELINE.replace("mappers: [square]", ""),
            'error: analyzer "total" cannot start (p.yaml:3:13)\n'
            '  cause: table "numbers" has no column "square"\n'
            '  hint: add the "square" mapper\n',
        )

    def test_steps_in_the_wrong_place_twice_or_in_a_circle(self):
        self.assert_refused("analyzers: [square]", "p.yaml:1:", "among the mappers")
        self.assert_refused("emitters:\n  - echo\n  - echo", "p.yaml:3:", "listed twice")
        self.assert_refused("analyzers: [hen, egg]", "in turn waits for it")
        self.assert_refused("extends: p.yaml", "p.yaml:1:", "in a circle")

    def test_files_that_are_no_pipeline(self):
        self.assert_refused("", "p.yaml:1:", "not a pipeline")
        self.assert_refused("input:\n\tuse: toy", "p.yaml:2:", "not valid YAML")
        self.assert_refused(b"input: toy\n# caf\xe9\n", "p.yaml:2:", "UTF-8")
        self.assert_refused("emitters: echo\nemitters: csv", "p.yaml:2:", "already on line 1")
        self.assert_refused("input: toy\n---\ninput: toy", "p.yaml:3:", "second YAML document")
        self.assert_refused("version: 2", "p.yaml:1:", "version 1")
        self.assert_refused("params: {json: 1}", "p.yaml:1:", "flag of every command")
        self.assert_says(self.moeflow("run", "absent.yaml", expect=2), "cannot read absent.yaml")

    def test_limits_are_named(self):
        bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60))
        self.assert_refused(bomb, "p.yaml:", "limit of 1000000 values")
        self.assert_refused("a: &a [*a]", "p.yaml:1:", "no anchor before it")
        self.assert_refused("input: " + "[" * 100_000, "p.yaml:1:", "limit of 64")
        self.assert_refused("#" * (17 << 20), "p.yaml", "limit of 16 MiB")
        self.assert_refused("emitters: [" + "echo, " * 1025 + "]", "limit of 1024 steps")
        params = {f"p{i}": 1 for i in range(1025)}
        self.assert_refused(json.dumps({"params": params}), "limit of 1024 params")
        swelling = {"params": {"a": "x" * 2**20}, "output_dir": "${a}" * 100_000}
        self.assert_refused(json.dumps(swelling), "p.yaml:1:", "limit of 64 MiB")

    def test_wrong_command_lines(self):
        for arguments, said in [
            ([], "no command is given"),
            (["rnu"], 'did you mean "run"'),
            (["p.yaml"], "moeflow run p.yaml"),
            (["run"], "no pipeline file is given"),
            (["run", "p.yaml", "--job", "2"], "did you mean --jobs"),
            (["run", "p.yaml", "--jobs"], "--jobs needs a value"),
            (["run", "p.yaml", "--jobs", "many"], "--jobs"),
            (["run", "p.yaml", "--lang", "fr"], "en, zh"),
            (["run", "p.yaml", "--set", "echo.txet=1"], 'did you mean "echo.text"'),
            (["run", "p.yaml", "--set", "echo"], "STEP.OPTION=VALUE"),
            (["run", "p.yaml", "--with", "sqaure"], 'did you mean "square"'),
        ]:
            with self.subTest(arguments):
                self.assert_says(self.moeflow(*arguments, expect=2), said)

    def test_every_command_tells_its_version_and_its_usage(self):
        version = self.moeflow("--version").stdout
        self.assertRegex(version, r"^moeflow \d+\.\d+\.\d+\n$")
        for command in ("run", "check", "reduce", "plugins"):
            self.assertEqual(self.moeflow(command, "--version").stdout, version)
            self.assertIn(f"Usage: moeflow {command}", self.moeflow("help", command).stdout)
            self.assertIn(f"\n  {command} ", self.moeflow("--help").stdout)
