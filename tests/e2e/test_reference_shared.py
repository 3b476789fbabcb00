"""`analyze` against the Python analyzer's own results."""

import csv
import gzip
import io
import json

import harness

MOE = harness.SHARED_DATA / "moe"
TOLERANCE = 1e-6
# The columns that identify a row, and those that order the rows.
TABLES = {
    "phase_summary": ("phase", "union_us"),
    "category_summary": ("category", "union_us"),
    "core_group_summary": ("core_group", "core_group"),
    "phase_core_group_summary": ("phase core_group", "core_group union_us"),
    "category_core_group_summary": ("category core_group", "core_group union_us"),
    "name_summary": ("name", "total_us"),
    "phase_tid_summary": ("phase pid tid", "phase union_us"),
    "overlap_summary": ("phase_a phase_b", "overlap_us"),
    "bubble_summary": ("parent_phase", "bubble_us"),
    "phase_instances": ("pid tid name ts_start", "pid tid ts_start ts_end name"),
}


def read_expected(folder, name):
    """The header and rows, or None where the reference's file was not kept."""
    plain, packed = folder / f"{name}.csv", folder / f"{name}.csv.gz"
    if not plain.exists() and not packed.exists():
        return None
    data = plain.read_bytes() if plain.exists() else gzip.decompress(packed.read_bytes())
    reader = csv.DictReader(io.StringIO(data.decode(), newline=""))
    return reader.fieldnames, list(reader)


def is_close(actual, expected):
    try:
        return actual == expected or abs(float(actual) - float(expected)) <= TOLERANCE
    except (TypeError, ValueError):
        return False


def key_of(row, columns):
    return tuple(round(float(row[c]), 4) if c == "ts_start" else row[c] for c in columns.split())


@harness.needs_shared_data
class Reference(harness.TestCase):
    def assert_table(self, name, header, expected, keys, order):
        actual = self.read_csv(f"{name}.csv")
        self.assertEqual(self.read_header(f"{name}.csv"), header)
        self.assertEqual(len(actual), len(expected), name)
        by_key = {key_of(row, keys): row for row in actual}
        for in_place, row in zip(actual, expected):
            ours = by_key[key_of(row, keys)]
            wrong = [c for c in header if not is_close(ours[c], row[c])]
            wrong += [c for c in order.split() if not is_close(in_place[c], row[c])]
            if wrong:
                self.fail(f"{name} differs in {wrong}: {ours} against {row}")

    def test_modelled_traces(self):
        traces = sorted((MOE / "modelled").glob("*.json.gz"))
        self.assertEqual(len(traces), 5)
        for trace in traces:
            with self.subTest(trace.name):
                folder = trace.with_name(trace.name.replace(".json.gz", ".expected"))
                self.moeflow("analyze", "--trace", trace)
                for name, (keys, order) in TABLES.items():
                    if expected := read_expected(folder, name):
                        self.assert_table(name, *expected, keys, order)
                summary = json.loads((folder / "summary.json").read_text())
                ours = self.read_json("summary.json")
                self.assertEqual(list(ours), list(summary))
                for key, value in summary.items():
                    self.assertTrue(is_close(ours[key], value), key)
