"""`moeflow profiles`."""

import json

import harness
import yaml
from harness import span


class Catalog(harness.TestCase):
    def listed(self, **env):
        done = self.moeflow("profiles", "list", "--json", env=env)
        return {each["name"]: each for each in json.loads(done.stdout)}

    def shown(self, name, **env):
        return yaml.safe_load(self.moeflow("profiles", "show", name, env=env).stdout)

    def test_lists_the_shipped_profiles(self):
        files = sorted(path.stem for path in (harness.ROOT / "config" / "profiles").glob("*.yaml"))
        self.assertEqual(sorted(self.listed()), files)
        self.assertRegex(
            self.moeflow("profiles", "list").stdout, r"fused-deep-moe +fused_deep_moe +by trace"
        )
        self.assertFalse(self.out.exists())

    def test_the_first_folder_of_the_search_path_wins(self):
        self.write("team/op.yaml", "description: The team's")
        self.write("home/moeflow/profiles/op.yaml", "description: Mine")
        self.write("home/moeflow/profiles/broken.yml", "phases: [")
        env = {"XDG_CONFIG_HOME": str(self.dir / "home")}
        self.assertEqual(self.listed(**env)["op"]["description"], "Mine")
        self.assertIn("Has an error", self.listed(**env)["broken"]["description"])
        env["MOEFLOW_PROFILE_PATH"] = str(self.dir / "team")
        self.assertEqual(self.shown("op", **env)["description"], "The team's")

    def test_extends_changes_adds_and_removes(self):
        self.write("ops/base.yaml", "operator: op\nphases: {a: [a], b: [b], c: [c]}\ntitle: Base")
        self.write("ops/heir.yaml", "extends: base.yaml\nphases: {a: [x], b: null, d: [d]}")
        shown = self.shown("ops/heir.yaml")
        self.assertEqual(shown["phases"], {"a": ["x"], "c": ["c"], "d": ["d"]})
        self.assertEqual((shown["name"], shown["title"]), ("heir", "Base"))
        self.assertNotIn("operator", shown)

    def test_what_is_shown_reads_back_as_the_same_profile(self):
        for name in self.listed():
            with self.subTest(name):
                text = self.moeflow("profiles", "show", name).stdout
                copy = self.write(f"{name}.yaml", text)
                self.assertEqual(self.shown(copy), yaml.safe_load(text))

    def test_show_checks_the_profile(self):
        for text, message in (
            ("phases: {a: ['(']}", "bad pattern"),
            ("phase: {a: [a]}", "phases"),
            ("cores: {group: {}}", "groups"),
            ("rules: [{id: r, query: SELEC, severity: low, title: t}]", "syntax error"),
            ("extends: p.yaml", "circle"),
        ):
            with self.subTest(text):
                error = self.moeflow(
                    "profiles", "show", self.write("p.yaml", text), expect=2
                ).stderr
                self.assertIn("p.yaml:1:", error)
                self.assertIn(message, error)
        self.assertIn("generic", self.moeflow("profiles", "show", "generc", expect=2).stderr)
        self.assertIn("name the profile", self.moeflow("profiles", "show", expect=2).stderr)


class Draft(harness.TestCase):
    def draft(self, events, *flags):
        """Drafts a profile and analyzes the trace with it."""
        trace = self.write_trace("t.json", events)
        text = self.moeflow("profiles", "new", trace, *flags).stdout
        self.moeflow("analyze", trace, "--profile", self.write("elsewhere/draft.yaml", text))
        self.assertEqual(self.read_csv("unmapped_summary.csv"), [])
        self.assertEqual(self.read_json("summary.json")["num_instances"], len(events))
        return yaml.safe_load(text)

    def counts(self, table, key):
        return {row[key]: int(row["count"]) for row in self.read_csv(f"{table}.csv")}

    def test_infers_phases_nesting_and_categories(self):
        draft = self.draft(
            [
                span("layer", 0, 100),
                span("wait-tokens #1", 0, 20),
                span("gmm1", 20, 40),
                span("gmm2", 60, 38),
                span("all_reduce", 61, 5),
            ]
        )
        self.assertEqual(
            draft["nesting"], {"layer": ["wait_tokens", "gmm1", "gmm2"], "gmm2": ["all_reduce"]}
        )
        self.assertEqual(
            {row["phase"]: row["category"] for row in self.read_csv("phase_summary.csv")},
            {
                "layer": "container",
                "wait_tokens": "wait",
                "gmm1": "compute",
                "gmm2": "compute",
                "all_reduce": "communication",
            },
        )

    def test_counters_share_a_phase(self):
        names = [
            "norm",
            "Step#7",
            *(f"norm_{i}" for i in range(4)),
            *(f"read 0x{i}f" for i in range(4)),
        ]
        self.draft([span(name, i, 1) for i, name in enumerate(names)])
        self.assertEqual(self.counts("phase_summary", "phase"), {"norm": 5, "Step": 1, "read": 4})

    def test_groups_cores_by_the_names_of_their_tracks(self):
        threads = ["AIC_0", "AIC_1", "AIV_0", "DMA-0", "DMA-1", "DMA-2", "thread 4711 (main)"]
        trace = [span("task", 0, 1, tid=name) for name in threads]
        self.draft(trace)
        self.assertEqual(
            self.counts("core_group_summary", "core_group"),
            {"cube": 2, "vector": 1, "DMA": 3, "thread": 1},
        )

    def test_any_name_gives_a_draft_that_runs(self):
        names = [
            "a.b",
            "a+b",
            "null",
            "no",
            "12",
            'it\'s "x" # y: z',
            "(",
            "\\d",
            "专家 1",
            "tab\tnew\nline",
            "\u2028",
            "",
            "f<" + "x" * 300,
        ]
        self.draft([span(name, i, 1) for i, name in enumerate(names)])
        self.assertEqual(set(self.counts("phase_summary", "phase").values()), {1})

    def test_the_shortest_of_very_many_phases_share_one(self):
        words = [a + b for a in "bcdfghjklmnpqrs" for b in "bcdfghjklmnpqrs"]
        draft = self.draft([span(word, 1000 * i, 1 + i) for i, word in enumerate(words)])
        self.assertEqual(sorted(draft["phases"]), words[25:])
        self.assertEqual(self.counts("phase_summary", "phase")["other"], 25)

    def test_extends_a_profile_by_what_it_does_not_map(self):
        self.write("base.yaml", "phases: {load: ['^load']}")
        draft = self.draft([span("load a", 0, 1), span("store", 1, 1)], "--profile", "base.yaml")
        self.assertEqual(draft["phases"], {"store": ["^store$"]})

    def test_needs_a_trace_with_intervals(self):
        self.moeflow("profiles", "new", expect=2)
        self.assertEqual(
            self.moeflow("profiles", "new", self.write_trace("t.json", []), expect=1).stdout, ""
        )


class Coverage(harness.TestCase):
    PROFILE = """\
phases:
  load_weights: ['^load weights']
  load: ['^load']
  weights: [weights]
  store: ['^stroe']
"""

    def setUp(self):
        super().setUp()
        names = ["load weights", "load weights", "load tokens", "store"]
        trace = self.write_trace("t.json", [span(name, 10 * i, 5) for i, name in enumerate(names)])
        self.flags = [trace, "--profile", self.write("p.yaml", self.PROFILE)]

    def test_tells_used_shadowed_and_unmatched_patterns_apart(self):
        rows = json.loads(self.moeflow("profiles", "coverage", *self.flags, "--json").stdout)
        keys = ("status", "matched", "taken", "total_us", "shadowed_by", "place")
        self.assertEqual(
            {row["phase"]: tuple(row[key] for key in keys) for row in rows},
            {
                "load_weights": ("used", 2, 2, 10, None, "p.yaml:2"),
                "load": ("used", 3, 1, 5, "^load weights", "p.yaml:3"),
                "weights": ("shadowed", 2, 0, 0, "^load weights", "p.yaml:4"),
                "store": ("unmatched", 0, 0, 0, None, "p.yaml:5"),
            },
        )

    def test_prints_them_with_the_unmapped_names(self):
        text = self.moeflow("profiles", "coverage", *self.flags).stdout
        self.assertIn("map 3 of 4", text)
        self.assertRegex(text, r"shadowed.*: 1\n.*\np\.yaml:4 +2 +weights +\^load weights")
        self.assertRegex(text, r"never match: 1\n.*\np\.yaml:5 +store +\^stroe")
        self.assertRegex(text, r"no pattern maps: 1\n.*\n +1 .* store")

    def test_a_profile_that_maps_nothing_is_reported_too(self):
        self.write("p.yaml", "phases: {a: [absent]}")
        self.assertIn("map 0 of 4", self.moeflow("profiles", "coverage", *self.flags).stdout)

    def test_a_profile_without_patterns_says_so(self):
        self.assertIn("no patterns", self.moeflow("profiles", "coverage", "t.json").stdout)

    def test_analyze_reports_them_for_a_users_own_profile(self):
        self.moeflow("analyze", *self.flags)
        statuses = [row["status"] for row in self.read_csv("pattern_coverage.csv")]
        self.assertCountEqual(statuses, ["used", "used", "shadowed", "unmatched"])
        self.moeflow("analyze", self.model_moe("moe.json", "--ranks", 2, "--cubes", 2)[0])
        self.assertFalse((self.out / "pattern_coverage.csv").exists())
