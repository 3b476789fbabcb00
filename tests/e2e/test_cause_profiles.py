"""What a profile adds to the causes of the wait graph."""

from graph_case import FUNCTION, Case, play, stall


class Profiles(Case):
    def analyze_with(self, line, ranks, **options):
        profile = self.write("own.yaml", f"extends: gpu-moe\n{line}\n")
        return self.analyze(self.save_job(ranks), "--profile", profile, **options)

    def test_it_adds_a_cause(self):
        line = "causes: [{id: weighing, meaning: weighing fruit, names: [weigh_], advice: Guess.}]"
        self.analyze_with(line, play(3, before=stall(FUNCTION, 3000)))
        first = self.assert_first("cause.weighing", 2 * 3000, "weighing fruit", rank=2)
        self.assertEqual(first["advice"], "Guess.")
        self.assertEqual(self.gain_of_next_command_us(first), 2 * 3000)

    def test_it_changes_one_key_of_a_shipped_cause(self):
        line = "causes: [{id: garbage_collection, advice: Ask the gardener.}]"
        self.analyze_with(line, play(3, before=stall("Python GC", 3000)))
        first = self.assert_first("cause.garbage_collection", 2 * 3000, "garbage collection")
        self.assertEqual(first["advice"], "Ask the gardener.")

    def test_it_declares_a_library(self):
        def before(each, step):
            with each.inside(FUNCTION):
                stall("scales/spring.py(5): settle", 3000)(each, step)

        ranks = play(3, before=before)
        self.judge(ranks)
        self.assertEqual(self.findings()[0]["location"], "scales/spring.py:5")
        self.analyze_with("library_frames: ['^scales/']", ranks)
        self.assertEqual(self.findings()[0]["location"], "orchard/press.py:73")

    def test_a_bad_cause_is_refused_with_its_place(self):
        for entry, words in [
            ("{meaning: m}", "needs an id"),
            ("{id: a, name: b}", '"names"'),
            ("{id: a, names: '('}", "pattern"),
        ]:
            with self.subTest(entry):
                done = self.analyze_with(f"causes: [{entry}]", play(1), expect=2)
                self.assertIn("own.yaml:2", done.stderr)
                self.assertIn(words, done.stderr)
