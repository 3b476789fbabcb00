"""Runs the chrome input alone, so that its tests do not depend on any analyzer."""

import harness

PIPELINE = """\
input: {use: %s, path: unused.json}
emitters: [csv, json]
"""


class ChromeCase(harness.TestCase):
    def run_input(self, *arguments, use="chrome", **options):
        return self.moeflow("run", self.write("read.yaml", PIPELINE % use), *arguments, **options)

    def source(self):
        """The figures of the only row of sources.csv; None where one is empty."""
        (row,) = self.read_csv("sources.csv")
        texts = ("path", "format")
        return {key: int(text) if text else None for key, text in row.items() if key not in texts}
