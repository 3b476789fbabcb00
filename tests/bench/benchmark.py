"""What a benchmark module works with. Each `bench_NAME.py` here defines `run(bench)`."""

import gzip
import hashlib
import os
import shutil
from pathlib import Path

import measure

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("MOEFLOW_BUILD_DIR", HERE.parents[1] / "build")).resolve()
MOEFLOW = BUILD / "bin" / "moeflow"
MODEL_MOE = BUILD / "models" / "model-moe"
MODEL_KINETO = BUILD / "models" / "model-kineto"
CACHE = BUILD / "bench-cache"
ROUNDS = 5
STAMP = "recipe.sha256"


def size_bytes(path):
    """Of a file, or of all files below a folder."""
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def compress(source, target):
    with open(source, "rb") as plain, gzip.open(target, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)


def fingerprint(recipe):
    digest = hashlib.sha256()
    for part in recipe:
        is_file = isinstance(part, Path) and part.is_file()
        digest.update((part.read_bytes() if is_file else str(part).encode()) + b"\0")
    return digest.hexdigest()


class Bench:
    """`scratch` is an empty folder for the product's output, removed after the benchmark."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.misses = []

    def cached(self, name, make, recipe):
        """The path of a file or folder that `make(path)` writes.

        It is made again when `recipe` changes: a list of values, and of Paths whose content counts.
        """
        folder = CACHE / name
        stamp, wanted = folder / STAMP, fingerprint(recipe)
        if not stamp.is_file() or stamp.read_text() != wanted:
            print(f"  making {name}")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder / name)
            stamp.write_text(wanted)
        return folder / name

    def modelled(self, name, program, *flags):
        """The cached output of a model program."""
        command = [program, *flags]
        return self.cached(name, lambda path: measure.run([*command, "--output", path]), command)

    def simdjson(self):
        """The yardstick for Chrome traces, tuned to this CPU. It takes the trace's path."""
        command = ["c++", "-std=c++17", "-O3", "-DNDEBUG", "-march=native", HERE / "yardstick.cpp"]
        command.append("-lsimdjson")
        return self.cached("yardstick", lambda path: measure.run([*command, "-o", path]), command)

    def check(self, what, value, unit, at_most=None, at_least=None):
        """Prints a figure beside its target, and remembers a miss."""
        is_met = value <= at_most if at_least is None else value >= at_least
        target = f"at most {at_most:g}" if at_least is None else f"at least {at_least:g}"
        print(f"  {'ok  ' if is_met else 'MISS'} {what}: {value:.2f} {unit} (target: {target})")
        if not is_met:
            self.misses.append(what)

    def check_time(self, what, product, yardstick, at_most, rounds=ROUNDS, unit="x the yardstick"):
        """Runs the two commands in turn, and compares the best wall time of each."""
        pairs = [(measure.run(yardstick), measure.run(product)) for _ in range(rounds)]
        theirs, ours = (min(timings) for timings in zip(*pairs))
        print(
            f"       moeflow {ours.wall_s:.3f} s ({ours.cpu_s:.2f} s CPU), "
            f"yardstick {theirs.wall_s:.3f} s ({theirs.cpu_s:.2f} s CPU), best of {rounds}"
        )
        self.check(f"{what}, wall time", ours.wall_s / theirs.wall_s, unit, at_most)

    def check_memory(self, what, product, input_path, at_most):
        """Compares the peak RSS of the command's processes with the size of its input."""
        peak_bytes, input_bytes = measure.peak_rss_bytes(product), size_bytes(input_path)
        print(f"       moeflow {peak_bytes / 1e6:.0f} MB, input {input_bytes / 1e6:.0f} MB")
        self.check(f"{what}, peak RSS", peak_bytes / input_bytes, "x the input", at_most)

    def analyze(self, trace):
        """The command for a whole default `analyze`."""
        return [MOEFLOW, "analyze", trace, "--output-dir", self.scratch / "output"]

    def check_analyze(self, trace, time_at_most, memory_at_most):
        """Of a cached Chrome trace against simdjson, and of its gzip form against the plain."""
        plain = self.analyze(trace)
        self.check_time("analyze", plain, [self.simdjson(), trace], time_at_most)
        self.check_memory("analyze", plain, trace, memory_at_most)
        packed = self.cached(
            trace.name + ".gz", lambda path: compress(trace, path), [trace.parent / STAMP]
        )
        self.check_time("analyze, gzip", self.analyze(packed), plain, 1.5, unit="x plain input")
