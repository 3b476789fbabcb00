"""The chrome input against real and awkward traces whose totals were computed independently."""

import json

import harness
from chrome_case import ChromeCase

FIGURES = (
    "intervals", "tracks", "sum_ns", "first_start_ns", "last_end_ns", "union_ns", "dropped", "rank"
)


@harness.needs_shared_data
class SharedTraces(ChromeCase):
    def check_folder(self, name):
        folder = harness.SHARED_DATA / name
        answers = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        self.assertTrue(answers)
        for file, answer in answers.items():
            with self.subTest(file):
                done = self.run_input(folder / file)
                expected = {"rank": None, **{key: answer[key] for key in FIGURES if key in answer}}
                source = self.source()
                self.assertEqual({key: source[key] for key in expected}, expected)
                self.assertEqual("warning:" in done.stderr, answer.get("warning", False))

    def test_real_traces(self):
        self.check_folder("chrome")

    def test_awkward_traces(self):
        self.check_folder("chrome-quirks")

    def test_silent_loss_of_the_python_analyzer(self):
        cases = {
            "nameless-end": (1, 10_000, 0),
            "end-first": (1, 10_000, 0),
            "unsorted-pairs": (2, 20_000, 0),
            "unclosed": (1, 4_000, 2),
            "epoch-precision": (2, 480, 0),
        }
        for name, expected in cases.items():
            with self.subTest(name):
                self.run_input(harness.SHARED_DATA / "moe" / "tiny" / f"{name}.json")
                source = self.source()
                self.assertEqual((source["intervals"], source["sum_ns"], source["dropped"]), expected)
