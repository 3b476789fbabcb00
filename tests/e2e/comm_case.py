"""Compares the files of `moeflow comm` with known results, within msprof's own precision."""

import contextlib
import json
import sqlite3

import harness

TIMES, MATRIX = "communication.json", "communication_matrix.json"
DATABASE = "communication_analyzer.db"
TOTAL = "Total HCCL Operators"


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_tables(path):
    """By table: its columns with their types, and its rows as dicts."""
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        tables = {}
        for (name,) in database.execute("SELECT name FROM sqlite_master").fetchall():
            columns = [row[1:3] for row in database.execute(f"PRAGMA table_info({name})")]
            rows = database.execute(f"SELECT * FROM {name}")
            names = [column for column, _ in columns]
            tables[name] = {"columns": columns, "rows": [dict(zip(names, row)) for row in rows]}
        return tables


def tolerance(field, value):
    field = field.lower()
    if "start" in field:
        return 0.5
    if "ratio" in field.split("_") + field.split() or field.startswith("bandwidth"):
        return 1.000001e-4
    return max(4e-6, 1e-6 * abs(value)) if "size" not in field or "distribution" in field else 1e-9


class CommCase(harness.TestCase):
    def assert_same(self, actual, expected, ordered=True, path=()):
        """Equal keys, in equal order if `ordered`, and numbers within the tolerances."""
        where = " / ".join(map(str, path))
        if isinstance(expected, dict):
            arrange = list if ordered else sorted
            self.assertEqual(arrange(actual), arrange(expected), where)
            for key, value in expected.items():
                self.assert_same(actual[key], value, ordered, (*path, key))
        elif isinstance(expected, (list, tuple)):
            self.assertEqual(len(actual), len(expected), where)
            for place, value in enumerate(expected):
                self.assert_same(actual[place], value, ordered, (*path, place))
        elif isinstance(expected, (int, float)):
            field = path[-3] if isinstance(path[-1], int) else path[-1]
            self.assertAlmostEqual(actual, expected, delta=tolerance(field, expected), msg=where)
        else:
            self.assertEqual(actual, expected, where)
