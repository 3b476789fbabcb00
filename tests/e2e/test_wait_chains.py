"""Clock alignment, wait chains and the critical path."""

import harness
from moe_case import MoeCase, on_core

PROFILE = """\
phases: {pack: ['^pack'], cook: ['^cook'], await: ['^await'], echo: ['^echo'], meet: ['^meet']}
phase_categories: {await: wait, echo: wait, meet: wait}
cores: {pid_is_rank: true}
clock: {exit: meet}
waits:
  await: {for: pack}
  meet: {for: cook, scope: all_ranks}
  echo: {for: meet}
"""


def rank_events(rank, packed, cooked, met):
    """Core 0 packs; core 1 waits for that, cooks, and meets the other ranks; core 2 echoes."""
    return [
        on_core("pack", 0, packed, 0, rank),
        on_core("await", 0, packed + 1, 1, rank),
        on_core("cook", packed + 1, cooked, 1, rank),
        on_core("meet", cooked, met, 1, rank),
        on_core("echo", 0, met + 1 - rank / 2, 2, rank),
    ]


class OwnProfile(MoeCase):
    def setUp(self):
        super().setUp()
        # Rank 1 starts 10 us after rank 0 and cooks until 70 us on rank 0's clock.
        events = rank_events(0, 20, 30, 72) + rank_events(1, 15, 60, 62)
        self.diagnose_events(events, self.write("kitchen.yaml", PROFILE))

    def test_ranks_align_on_the_shared_instant(self):
        self.assertEqual(self.column("rank_clocks", "offset_us", "rank"), {"0": 0, "1": 10})
        self.assertEqual(self.column("launches", "wall_us", "launch"), {"0": 73})

    def test_the_critical_path_crosses_cores_and_ranks(self):
        steps = [
            (row["rank"], row["core_id"], row["phase"], float(row["duration_us"]))
            for row in self.read_csv("critical_path.csv")
        ]
        self.assertEqual(
            steps,
            [
                ("1", "", "(late start)", 10),
                ("1", "0", "pack", 15),
                ("1", "1", "await", 1),
                ("1", "1", "cook", 44),
                ("0", "1", "meet", 2),
                ("0", "2", "echo", 1),
            ],
        )

    def test_an_echo_is_folded_into_its_cause(self):
        causes = self.read_csv("wait_causes.csv")
        self.assertEqual(
            [causes[0][key] for key in ("phase", "wait_us", "cause_rank", "cause_phase", "echo")],
            ["meet", "42.0", "1", "cook", "echo"],
        )
        self.assertNotIn("echo", [row["phase"] for row in causes])

    def test_waits_that_release_each_other_end(self):
        profile = PROFILE.replace("await: {for: pack}", "await: {for: await, at: any_time}")
        events = [on_core("await", 0, 1e6, core) for core in range(3)]
        self.diagnose_events(events, self.write("loop.yaml", profile))
        self.assertEqual(self.column("critical_path_phases", "time_us", "phase"), {"await": 1e6})


class BadProfile(harness.TestCase):
    def test_names_the_line_and_the_nearest_name(self):
        trace = self.write_trace("t.json", rank_events(0, 1, 3, 4))
        for old, new, line, hint in [
            ("for: pack}", "for: pak}", 6, "pack"),
            ("scope: all_ranks", "scope: all_rank", 7, "all_ranks"),
            ("{exit: meet}", "{exits: meet}", 4, "exit"),
            ("echo: {for: meet}", "echo: {at: end}", 8, '"for"'),
        ]:
            with self.subTest(new):
                profile = self.write("p.yaml", PROFILE.replace(old, new))
                error = self.moeflow("analyze", trace, "--profile", profile, expect=2).stderr
                self.assertIn(f"p.yaml:{line}", error)
                self.assertIn(hint, error)


class Modelled(MoeCase):
    def test_a_planted_delay_is_recovered_in_both_dialects(self):
        for dialect in ("lean", "rich"):
            with self.subTest(dialect):
                self.diagnose_model("--dialect", dialect, "--noise=0", "--cause=late-rank,rank=2,delay=80")
                offsets = self.column("rank_clocks", "offset_us", "rank")
                # A rank sees its own flag 0.9 us sooner than the others do.
                self.assertAlmostEqual(offsets["2"] - offsets["0"], 80, delta=1)
                first = self.read_csv("critical_path_phases.csv")[0]
                self.assertEqual((first["phase"], first["rank"]), ("(late start)", "2"))

    def test_raw_counters_give_the_skew_of_cores(self):
        self.diagnose_model("--dialect=rich")
        for skew in self.column("rank_clocks", "core_skew_us", "rank").values():
            self.assertTrue(0.5 < skew <= 0.72, skew)
        self.diagnose_model("--dialect=lean")
        self.assertEqual(self.read_csv("rank_clocks.csv")[0]["core_skew_us"], "")

    def test_the_path_is_the_wall_time_and_runs_through_the_slow_core(self):
        truth = self.diagnose_model("--dialect=rich", "--cause=slow-core,rank=1,unit=9,factor=3")
        steps = self.read_csv("critical_path.csv")
        length = sum(float(step["duration_us"]) for step in steps)
        self.assertAlmostEqual(length, self.column("launches", "wall_us", "launch")["0"], places=6)
        self.assertAlmostEqual(length, truth["launches"][0]["wall_us"], delta=2)
        on_slow_core = [
            float(step["duration_us"])
            for step in steps
            if (step["rank"], step["core_group"], step["core_id"]) == ("1", "cube", "9")
        ]
        self.assertGreater(sum(on_slow_core), 0.75 * length)

    def test_tiles_follow_the_tokens(self):
        self.diagnose_model("--tokens=100", "--hidden=4096", "--cause=hot-expert,rank=3,expert=2,factor=4")
        tiles = self.column("expert_load", "tiles", "global_expert")
        # ceil(tokens / 128) x hidden / 256
        self.assertEqual(tiles, {str(expert): 64 if expert == 11 else 16 for expert in range(12)})
