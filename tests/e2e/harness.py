"""The base of the end-to-end tests, which drive the real binary.

    class Summary(harness.TestCase):
        def test_counts_intervals(self):
            trace = self.write_trace("t.json", [harness.span("load", ts=0, dur=5)])
            self.moeflow("analyze", trace)
            self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], "1")

Run one module with `python3 tests/e2e/run_module.py test_NAME`. MOEFLOW_BUILD_DIR chooses the
build; the default is `build`.
"""

import csv
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MOEFLOW_BUILD_DIR", ROOT / "build")).resolve()
MOEFLOW = BUILD / "bin" / "moeflow"
TEST_PLUGINS = BUILD / "test-plugins"
MODELS = BUILD / "models"
MODEL_MOE = MODELS / "model-moe"
MODEL_KINETO = MODELS / "model-kineto"
SHARED_DATA = ROOT.parent / "shared" / "data"

needs_shared_data = unittest.skipUnless(SHARED_DATA.is_dir(), "../shared/data is absent")

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|:\d+:\d+: runtime error: ")
# The developer's own settings must not reach the binary under test.
USER_SETTINGS = ("MOEFLOW_PLUGIN_PATH", "MOEFLOW_PROFILE_PATH", "TRACE_ANALYSIS_LLM_CMD")


def span(name, ts, dur, pid=0, tid=0, **fields):
    """A complete Chrome trace event; times are microseconds."""
    return {"name": name, "ph": "X", "ts": ts, "dur": dur, "pid": pid, "tid": tid, **fields}


def environment(extra=None):
    """The environment of a program under test."""
    inherited = {key: value for key, value in os.environ.items() if key not in USER_SETTINGS}
    inherited["XDG_CONFIG_HOME"] = str(BUILD / "no-user-settings")
    merged = {"UBSAN_OPTIONS": "print_stacktrace=1", **inherited, **(extra or {})}
    # With MOEFLOW_UBSAN_TRAPS, undefined behaviour is SIGILL, which ASan is to report.
    return merged | {"ASAN_OPTIONS": "handle_sigill=1:" + merged.get("ASAN_OPTIONS", "")}


class TestCase(unittest.TestCase):
    """Each test runs its commands in a new folder, `self.dir`.

    Names to write are relative to it. Names to read are relative to `self.out`, the default
    output folder. Both may be absolute paths instead.
    """

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="moeflow-test-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name).resolve()
        self.out = self.dir / "output"

    def run_program(self, *command, expect=0, env=None, stdin=b"", cwd=None, timeout_s=300):
        """Returns the finished process, with `stdout` and `stderr` as text.

        Fails on a sanitizer report, and unless the exit code is `expect` (one code or several).
        """
        words = [str(word) for word in command]
        done = subprocess.run(
            words,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=cwd or self.dir,
            env=environment(env),
            timeout=timeout_s,
            check=False,
        )
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        transcript = f"{shlex.join(words)}\n{done.stdout[-4000:]}{done.stderr[-8000:]}"
        if SANITIZER_REPORT.search(done.stderr):
            self.fail(f"sanitizer report from {transcript}")
        if done.returncode not in ([expect] if isinstance(expect, int) else expect):
            self.fail(f"exit {done.returncode}, expected {expect}, from {transcript}")
        return done

    def moeflow(self, *arguments, **options):
        """Runs the binary, with the options of `run_program`."""
        return self.run_program(MOEFLOW, *arguments, **options)

    def model_moe(self, name, *flags):
        """Writes a modelled FusedDeepMoe trace. Returns its path and the model's truth."""
        path = self.dir / name
        return path, json.loads(self.run_program(MODEL_MOE, "--output", path, *flags).stdout)

    def write(self, name, content):
        """Writes text (as UTF-8, line ends untouched) or bytes, and returns the path."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_json(self, name, value):
        return self.write(name, json.dumps(value, ensure_ascii=False))

    def write_trace(self, name, events, **other_keys):
        """Writes a Chrome trace in the object form."""
        return self.write_json(name, {"traceEvents": list(events), **other_keys})

    def read_text(self, name):
        return (self.out / name).read_text(encoding="utf-8")

    def read_json(self, name):
        return json.loads(self.read_text(name))

    def read_csv(self, name):
        """The rows, each a dict of texts."""
        with open(self.out / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def read_header(self, name):
        with open(self.out / name, newline="", encoding="utf-8") as file:
            return next(csv.reader(file))

    def findings(self, rule="", folder="."):
        """The findings whose rule starts with `rule`, most severe first."""
        found = self.read_json(Path(folder) / "findings.json")
        return [finding for finding in found if finding["rule"].startswith(rule)]

    def run_json(self, folder="."):
        return self.read_json(Path(folder) / "run.json")
