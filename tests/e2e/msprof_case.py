"""Runs the msprof input alone, and looks at its tables through SQL."""

import csv

import harness

PIPELINE = """\
params: {paths: {type: paths, positional: true}, sql: {}}
input: {use: auto, path: "${paths}"}
emitters: [{use: query, sql: "${sql}"}]
"""


class MsprofCase(harness.TestCase):
    def select(self, sql, *paths, **options):
        """The rows as tuples of texts. `self.warnings` is what went to standard error."""
        pipeline = self.write("select.yaml", PIPELINE)
        done = self.moeflow("run", pipeline, *paths, "--sql", sql, **options)
        self.warnings = done.stderr
        return [tuple(row) for row in csv.reader(done.stdout.splitlines())][1:]
