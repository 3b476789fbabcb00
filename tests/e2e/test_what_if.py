"""`moeflow what-if`, on made traces whose answers follow from sums."""

from device_case import ATTENTION, EXPERTS
from graph_case import (
    ATTENTION_US,
    EXPERTS_US,
    FUNCTION,
    NOTE,
    STEP_US,
    STEPS,
    TRANSFER_US,
    Case,
    play,
    stall,
)


class Changes(Case):
    def test_it_tells_the_step_before_and_after_and_the_next_limit(self):
        self.save_job(play(2))
        done = self.moeflow(
            "what-if", "job", "--scale", "stage=expert_matmul:0.1", "--scale", "cause=transfer:2"
        )
        after_us = STEP_US - 1800 + 2 * TRANSFER_US
        self.assertEqual(
            self.read_csv("what_if.csv"),
            [
                {
                    "change": "stage=expert_matmul:0.1; cause=transfer:2",
                    "before_ns": str(1000 * STEPS * STEP_US),
                    "after_ns": str(1000 * STEPS * after_us),
                    "gain_ns": str(1000 * STEPS * (STEP_US - after_us)),
                }
            ],
        )
        self.assert_ledger_covers(STEPS * STEP_US)
        self.assert_ledger_covers(STEPS * after_us, "what_if_ledger.csv")
        self.assertRegex(done.stdout + done.stderr, r"takes 3\.4\d ms, and would take 2\.0\d ms")
        self.assertRegex(
            done.stdout + done.stderr, r"limit it next:\n +49\.9 % +compute: attention"
        )

    def test_each_selector(self):
        self.save_job(play(2, before=stall(FUNCTION, 3000, rank=1)))
        for change, gain_us in [
            ("name=fp8_gemm_kernel<\\d{1,4}u, 7168:0.5", STEPS * EXPERTS_US / 2),
            ("name=^aten::_flash:0", STEPS * ATTENTION_US),  # the operator that launches it
            ("name=weigh_apples:0.25", 2 * 2250),
            (f"rank=1,cause=host_code,detail={FUNCTION}:2", -2 * 3000),
            ("rank=0,stage=attention:0", 0),  # the other rank takes over
            ("rank=0,stage=attention:3", -(STEPS - 2) * 2000),  # hidden where rank 1 stalls
        ]:
            with self.subTest(change):
                self.assertEqual(self.gain_us("--scale", change), gain_us)

    def test_factors_on_the_same_work_multiply(self):
        self.save_job(play(1))
        gain_us = self.gain_us("--scale", "stage=expert_matmul:0.5", "--scale", "name=gemm:0.5")
        self.assertEqual(gain_us, STEPS * EXPERTS_US * 3 / 4)

    def test_like_peers_removes_slowness_and_stalls_until_the_next_rank_limits(self):
        factors = {(2, ATTENTION): 1.5, (2, EXPERTS): 1.5, (0, EXPERTS): 1.25}
        self.save_job(play(before=stall("Python GC", 3000), factors=factors))
        gain_us = 2 * 3000 + STEPS * (ATTENTION_US * 0.5 + EXPERTS_US * 0.25)
        self.assertAlmostEqual(self.gain_us("--like-peers", 2), gain_us, delta=1)
        self.assertEqual(self.gain_us("--like-peers", 1), 0)


class NextCommand(Case):
    def test_it_repeats_the_flags_of_the_run_but_not_their_defaults(self):
        self.save_job(play(before=stall("Python GC", 3000)))
        self.write("quick.yaml", "extends: analyze\nemitters: [json]\n")
        self.write("own.yaml", "extends: analyze\nemitters: [json]\nparams: {steps: {default: 2-3}}\n")
        for command, end in [
            (["quick.yaml"], ""),
            (["quick.yaml", "--steps", "2", "--profile", "auto"], " --profile auto --steps 2"),
            (["own.yaml"], " --steps 2-3"),
        ]:
            self.moeflow("run", *command, "job")
            self.assertRegex(self.findings()[0]["next_command"], f":0'?{end}$")

    def test_a_name_stays_text_in_the_shell(self):
        name = 'it\'s $(touch made) `touch made`; "a" \\ (b*:0.5'
        self.judge(play(before=stall(name, 3000, NOTE)))
        first = self.assert_first("cause.host_code", 2 * 3000, detail=name)
        self.assertEqual(self.gain_of_next_command_us(first), 2 * 3000)
        self.assertFalse((self.dir / "made").exists())

    def test_there_is_none_for_a_name_that_would_read_as_a_selector(self):
        self.judge(play(before=stall("pick,rank=0", 3000, NOTE)))
        first = self.assert_first("cause.host_code", 2 * 3000, detail="pick,rank=0")
        self.assertIsNone(first["next_command"])


class Refusals(Case):
    def test_a_bad_change_is_explained_and_leaves_earlier_output(self):
        self.save_job(play(2))
        earlier = self.write("output/what_if.csv", "earlier")
        for flags, *words in [
            ([], "--scale or --like-peers is missing"),
            (["--scale", "stage=attention"], "SELECTOR:FACTOR"),
            (["--scale", "stage=attention:-1"], "from 0 to a million"),
            (["--scale", "stage=attention:nan"], "from 0 to a million"),
            (["--scale", "stag=attention:2"], '"stag"', '"stage"'),
            (["--scale", "rank=one:2"], '"one" is not a number'),
            (["--scale", "name=(:2"], "pattern"),
            (["--scale", "stage=atention:2"], "nothing in the steps fits", "attention, "),
            (["--like-peers", "5"], "rank 5 has no peer", "ranks 0, 1"),
        ]:
            with self.subTest(flags):
                done = self.moeflow("what-if", "job", *flags, expect=2)
                for word in words:
                    self.assertIn(word, done.stderr)
                self.assertEqual(earlier.read_text(), "earlier")

    def test_a_trace_without_device_work_has_nothing_to_replay(self):
        (only,) = play(1)
        only.events = [event for event in only.events if event["cat"] == "user_annotation"]
        done = self.moeflow("what-if", self.save_job([only]), "--scale", "rank=0:2", expect=1)
        self.assertIn("nothing to replay", done.stderr)
