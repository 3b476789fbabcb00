"""Replays the fuzzers' seeds, which must reach the product's depths, and all that they once found."""

import sys

import harness

sys.path.append(str(harness.ROOT / "tests" / "fuzz"))
import corpus

REPLAY = harness.BUILD / "fuzz" / "fuzz-replay"


class Replay(harness.TestCase):
    def replay(self, target, paths):
        done = self.run_program(
            REPLAY, target, *paths, env={"TMPDIR": str(self.dir)}, timeout_s=120
        )
        return done.stdout.splitlines()

    def test_every_seed_is_accepted(self):
        for target in corpus.TARGETS:
            with self.subTest(target):
                seeds = corpus.write_seeds(target, harness.BUILD, self.dir / target)
                self.assertTrue(seeds)
                self.assertEqual(self.replay(target, seeds), [f"accepted {seed}" for seed in seeds])

    def test_past_findings_cause_no_fault(self):
        for target in corpus.TARGETS:
            if findings := corpus.findings(target):
                with self.subTest(target):
                    self.assertEqual(len(self.replay(target, findings)), len(findings))
