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
