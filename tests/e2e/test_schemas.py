"""The JSON Schemas and the reference pages agree with what moeflow accepts."""

import json
import re

import harness
import jsonschema
import yaml

CONFIG = harness.ROOT / "config"
STRANGE_KEY = "qqqqqqqq"


class SchemaCase(harness.TestCase):
    """A subclass gives `kind`, the `pages` that describe it, and `check(file, **options)`."""

    def setUp(self):
        super().setUp()
        self.schema = json.loads((CONFIG / "schemas" / f"{self.kind}.schema.json").read_text())
        self.validator = jsonschema.Draft202012Validator(self.schema)

    def faults(self, text):
        return [error.message for error in self.validator.iter_errors(yaml.safe_load(text))]

    def closed_maps(self, schema, wrap=lambda value: value):
        """Each map with a fixed set of keys: its keys, and a document with a strange key in it."""
        if "$ref" in schema:
            yield from self.closed_maps(self.schema["$defs"][schema["$ref"].split("/")[-1]], wrap)
        for choice in schema.get("anyOf", []):
            yield from self.closed_maps(choice, wrap)
        if "items" in schema:
            yield from self.closed_maps(schema["items"], lambda value: wrap([value]))
        others = schema.get("additionalProperties")
        if isinstance(others, dict):
            yield from self.closed_maps(others, lambda value: wrap({"any": value}))
        if others is not False:
            return
        rest = self.required_beside(schema["properties"])
        yield set(schema["properties"]), wrap({**rest, STRANGE_KEY: "x"})
        for key, inner in schema["properties"].items():
            yield from self.closed_maps(inner, lambda value, key=key: wrap({**rest, key: value}))

    def required_beside(self, keys):
        return {}

    def assert_same_keys(self):
        jsonschema.Draft202012Validator.check_schema(self.schema)
        text = "".join((harness.ROOT / "docs" / page).read_text() for page in self.pages)
        documented = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", text))))
        for keys, document in self.closed_maps(self.schema):
            with self.subTest(document):
                error = self.check(self.write_json("file.yaml", document), expect=2).stderr
                self.assertIn(STRANGE_KEY, error)
                self.assertEqual(set(re.search("choose from: (.*)", error)[1].split(", ")), keys)
                self.assertEqual(keys - documented, set())

    def assert_both_refuse(self, *texts):
        for text in texts:
            with self.subTest(text):
                self.assertNotEqual(self.faults(text), [])
                self.check(self.write("file.yaml", text), expect=2)

    def assert_valid(self, files):
        self.assertGreater(len(files), 2)
        for file in files:
            self.assertEqual(self.faults(file.read_text()), [], file)


class Profiles(SchemaCase):
    kind = "profile"
    pages = ["profiles.md", "sql.md", "causes.md"]

    def check(self, file, **options):
        return self.moeflow("profiles", "show", file, **options)

    def required_beside(self, keys):
        if "default_phase" in keys:
            return {"default_phase": "any"}
        if "is_fault" in keys:
            return {"id": "c"}
        is_rule = "query" in keys
        return {"id": "r", "query": "SELECT 1", "severity": "low", "title": "t"} if is_rule else {}

    def test_knows_the_keys_that_moeflow_knows(self):
        self.assert_same_keys()

    def test_accepts_the_shipped_profiles_and_drafts(self):
        trace, _ = self.model_moe("t.json", "--ranks", 2, "--cubes", 2)
        draft = self.write("draft.yaml", self.moeflow("profiles", "new", trace).stdout)
        self.assert_valid([*CONFIG.glob("profiles/*.yaml"), CONFIG / "phase_map.yaml", draft])

    def test_the_shipped_causes_may_stand_in_a_profile(self):
        text = "default_phase: any\n" + (CONFIG / "causes.yaml").read_text()
        self.assertEqual(self.faults(text), [])
        self.check(self.write("file.yaml", text))

    def test_refuses_what_moeflow_refuses(self):
        self.assert_both_refuse(
            "phases: [a, b]",
            "phases: {a: {b: c}}",
            "detect: {priority: high}",
            "overlap: {pairs: [[a]]}",
            "cores: {pid_is_rank: perhaps}",
            "cores: {splits: [{type: a}]}",
            "causes: [{names: log_metrics}]",
            "causes: [{id: logging, is_fault: perhaps}]",
            "library_frames: {a: b}",
            "rules: [{query: SELECT 1}]",
            "rules: [{id: r, query: SELECT 1, severity: urgent, title: t}]",
        )


class Pipelines(SchemaCase):
    kind = "pipeline"
    pages = ["pipelines.md"]

    def check(self, file, **options):
        return self.moeflow("check", file, **options)

    def test_knows_the_keys_that_moeflow_knows(self):
        self.assert_same_keys()

    def test_knows_the_types_of_params(self):
        error = self.check(
            self.write("file.yaml", "params: {a: {type: qqqqqqqq}}"), expect=2
        ).stderr
        types = self.schema["$defs"]["param"]["properties"]["type"]["enum"]
        self.assertIn(f"choose from: {', '.join(types)}\n", error)

    def test_accepts_the_shipped_pipelines(self):
        self.assert_valid(
            [*CONFIG.glob("pipelines/*.yaml"), harness.ROOT / "examples" / "fused-deep-moe.yaml"]
        )

    def test_refuses_what_moeflow_refuses(self):
        self.assert_both_refuse(
            "version: 2",
            "params: [a]",
            "params: {a: {required_unless: [b]}}",
            "params: {a: {aliases: [b]}}",
            "emitters: [{top_n: 3}]",
            "emitters: [{use: csv, optional: perhaps}]",
        )
