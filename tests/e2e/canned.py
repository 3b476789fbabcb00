"""Runs emitters on tables given as Python data; see tests/plugins/canned.c."""

import json

import harness


def finding(title, severity="high", rule="test.rule", evidence=(), **fields):
    listed = [{"table": "measures", "text": text} for text in evidence]
    return {
        "rule": rule,
        "severity": severity,
        "title": title,
        "confidence": "medium",
        "evidence": evidence if isinstance(evidence, str) else json.dumps(listed),
        **fields,
    }


def section(title, table="measures", order=200, **fields):
    return {"title": title, "table": table, "order": order, **fields}


def measures(count):
    return [{"name": f"row{i}", "core": i, "time_us": i + 1} for i in range(count)]


def plot(**fields):
    axes = {"x_name": "Intensity", "y_name": "Speed", "is_x_log": 1, "is_y_log": 1}
    return {"order": 200, "file": "roof", "title": "Roofline", **axes, **fields}


def point(x, y, size, series=None, label=None):
    place = {"x": x, "y": y, "size": size}
    return {"file": "roof", "kind": "point", "series": series, "label": label, **place}


def roof(label, ridge, peak):
    """A line that runs on to the edges of the plot."""
    return [
        {"file": "roof", "kind": "line", "label": label, "x": x, "y": y, "flags": 2}
        for x, y in [(ridge / 2, peak / 2), (ridge, peak), (2 * ridge, peak)]
    ]


def headings(markdown, level):
    marker = "#" * level + " "
    return [line[len(marker) :] for line in markdown.splitlines() if line.startswith(marker)]


class TestCase(harness.TestCase):
    def emit(self, emitters, *sources, **options):
        """Each source maps table names to rows."""
        paths = [self.write_json(f"{i}.canned", tables).name for i, tables in enumerate(sources)]
        pipeline = {"input": {"use": "canned", "path": paths}, "emitters": emitters}
        self.write_json("pipeline.yaml", pipeline)
        return self.moeflow(
            "run", "pipeline.yaml", "--plugin-path", harness.TEST_PLUGINS, **options
        )
