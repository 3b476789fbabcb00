"""The base of the host's tests, which run the components of tests/plugins/toy.c."""

import os
import shutil
import subprocess
import time

import harness

PIPELINE = """\
input: {use: toy, path: data}
mappers: [square]
analyzers: [total, largest]
emitters: [listing, echo, csv, json]
"""
NOBODY = 65534
EMULATOR = [word for word in os.environ.get("MOEFLOW_EMULATOR", "").split("|") if word]
IS_SANITIZED = "MOEFLOW_SANITIZE:BOOL=ON" in (harness.BUILD / "CMakeCache.txt").read_text()


def snapshot(folder, but=()):
    """Every file below the folder, hidden ones too, with its bytes."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    named = ((path.relative_to(folder), path) for path in paths)
    return {str(name): path.read_bytes() for name, path in named if name.parts[0] not in but}


def wait_until(condition, what, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.005)


class TestCase(harness.TestCase):
    """`self.binary` is a small installation: the host, the toy, and the csv and json emitters. It
    starts fast, and a user other than root can run it wherever the build is."""

    def setUp(self):
        super().setUp()
        self.prefix = self.dir / "prefix"
        self.plugins = self.prefix / "lib" / "moeflow" / "plugins"
        self.binary = self.install("bin/moeflow")
        self.install("lib/moeflow/plugins/csv.so")
        self.install("lib/moeflow/plugins/json.so")
        self.install("test-plugins/toy.so", self.plugins / "toy.so")
        self.scratch = self.dir / "scratch"
        self.scratch.mkdir()
        self.env = {"TOY_LOG": str(self.dir / "log"), "TMPDIR": str(self.scratch)}
        self.as_user = []
        self.write("p.yaml", PIPELINE)

    def install(self, built, path=None):
        path = path or self.prefix / built
        path.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(harness.BUILD / built, path)

    def leave_root(self):
        """Later commands run as an ordinary user, who owns all that has been written so far."""
        if os.geteuid() != 0:
            return
        for path in [self.dir, *self.dir.rglob("*")]:
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
        self.as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        self.env["HOME"] = str(self.dir)

    def moeflow(self, *arguments, env=None, **options):
        env = {**self.env, **(env or {})}
        command = [*self.as_user, *EMULATOR, self.binary]
        return self.run_program(*command, *arguments, env=env, **options)

    def run_toy(self, *arguments, **options):
        return self.moeflow("run", "p.yaml", *arguments, **options)

    def start_toy(self, *arguments, env=None, **options):
        """Starts a run in a process group of its own, as a shell does."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [*EMULATOR, self.binary, "run", "p.yaml", *map(str, arguments)],
            cwd=self.dir,
            env=harness.environment({**self.env, **(env or {})}),
            start_new_session=True,
            text=True,
            **{**streams, **options},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def write_sources(self, *contents, folder="data", first=0):
        """Each is a list of numbers, or the name of what the input should do."""
        for index, content in enumerate(contents, first):
            fields = {"values": content} if isinstance(content, list) else {"act": content}
            self.write_json(f"{folder}/s{index}.toy", {"values": [1], **fields})

    def log(self, word):
        """The paths for which the toy has logged `word`, in order."""
        path = self.dir / "log"
        lines = [line.split(" ", 1) for line in path.read_text().splitlines()] if path.exists() else []
        return [rest for first, rest in lines if first == word]

    def totals(self, folder="."):
        return [int(row["total"]) for row in self.read_csv(f"{folder}/totals.csv")]

    def assert_says(self, done, *parts):
        for part in parts:
            self.assertIn(part, done.stderr)

    def assert_no_litter(self):
        self.assertEqual(list(self.dir.rglob(".moeflow-*")), [])
