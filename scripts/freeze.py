#!/usr/bin/env python3
"""freeze.py BUILD_DIR [--again]: records in tests/frozen/VERSION/ what later versions must keep working.

--again replaces the record of this version, which is right only until it is released.
tests/e2e/test_compatibility.py checks every recorded version. See docs/development.md.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import generate_reference
import sdk_signatures

ROOT = Path(__file__).resolve().parents[1]
FROZEN = ROOT / "tests" / "frozen"
KEPT_RESULTS = ("run.json", "tables.moeflow", "findings.json", "phase_summary.csv")
# Partials are tied to the versions of the plugins that read the sources, so these are made by the
# examples, whose code is frozen with them.
SHARDED_PIPELINE = "input: {use: strace, path: logs}\nanalyzers: [spikes]\nemitters: [folded, json]\n"


def run(*command: object, cwd: Path, plugins: Path | None = None) -> None:
    env = {key: value for key, value in os.environ.items() if not key.startswith("MOEFLOW_")}
    env |= {"MOEFLOW_PLUGIN_PATH": str(plugins)} if plugins else {}
    subprocess.run([str(word) for word in command], cwd=cwd, env=env, check=True, stdout=subprocess.DEVNULL)


def build_abi_library(include: Path, folder: Path) -> Path:
    """A library whose exported functions take every type of the ABI, for libabigail to read."""
    text = "".join(path.read_text() for path in sorted(include.glob("moeflow/*.h")))
    types = re.findall(r"\b(struct|enum) (mf_\w+) \{", text)
    functions = "".join(f"void uses_{name}({kind} {name} *value) {{}}\n" for kind, name in types)
    entry_point = "const mf_plugin *moeflow_plugin(void) { return 0; }\n"
    (folder / "abi.c").write_text(f"#include <moeflow/plugin.h>\n{entry_point}{functions}")
    run("cc", "-g", "-shared", "-fPIC", f"-I{include}", "abi.c", "-o", "abi.so", cwd=folder)
    return folder / "abi.so"


def interface(program: Path, include: Path) -> set[str]:
    """A line for each thing that users may rely on, but for the types of the ABI."""
    facts = set()
    for header in include.glob("moeflow/*.h"):
        defines = re.findall(r"^#define (MF_\w+) (.+)$", header.read_text(), re.MULTILINE)
        facts |= {f"macro {name} {value}" for name, value in defines}
    for command in generate_reference.read_commands(str(program)):
        terms = " ".join(term for term, _ in command.flags + command.common_flags)
        facts |= {f"command {command.name} {flag}" for flag in re.findall(r"(?<!\S)-[\w-]+", terms)}
    for component in json.loads(generate_reference.ask(str(program), "plugins", "list", "--json")):
        title = f"{component['kind']} {component['name']}"
        facts.add(title)
        for option in component["options"]:
            facts.add(f"{title} option {option['name']} {option['type']}")
            facts |= {f"{title} option {option['name']} = {choice}" for choice in option["choices"]}
        for table in generate_reference.public(component["produces"], "name"):
            shown = [column for column in table["columns"] if not column["hidden"]]
            for place, column in enumerate(shown, 1):
                kind = f"{column['type']}/{column['decimals']} {column['unit']}".strip()
                facts.add(f"table {table['name']} column {column['name']} {kind}")
                if table["result"]:
                    facts.add(f"table {table['name']} place {place} {column['name']}")
    return facts


def record_results(build: Path, work: Path, baseline: Path) -> None:
    model = [build / "models" / "model-moe", "--ranks", 2, "--cubes", 2, "--experts", 2]
    run(*model, "--output", "trace.json.gz", cwd=work)
    run(build / "bin" / "moeflow", "analyze", "trace.json.gz", "--output-dir", "result", cwd=work)
    shutil.copy(work / "trace.json.gz", baseline)
    (baseline / "result").mkdir()
    for name in KEPT_RESULTS:
        shutil.copy(work / "result" / name, baseline / "result")


def record_partials(build: Path, work: Path, baseline: Path) -> None:
    (work / "logs").mkdir()
    for thread in (1, 2):
        lengths_s = [0.02 * thread if second == 5 else 0.001 for second in range(10)]
        lines = [f"{thread} {second}.0 read(3) = 1 <{length}>\n" for second, length in enumerate(lengths_s)]
        (work / "logs" / f"{thread}.log").write_text("".join(lines))
    (work / "sharded.yaml").write_text(SHARDED_PIPELINE)
    program, plugins = build / "bin" / "moeflow", build / "example-plugins"
    run(program, "run", "sharded.yaml", "--shard", "0/1", "--output-dir", "sharded", cwd=work, plugins=plugins)
    shutil.copytree(work / "sharded", baseline / "sharded")


def record_examples(folder: Path) -> None:
    """Those that include a draft header are outside the promise."""
    shutil.copytree(ROOT / "sdk" / "examples", folder)
    lines = (folder / "CMakeLists.txt").read_text().splitlines(keepends=True)
    for source in sorted(folder.glob("*.c*")):
        if re.search(r"#include <moeflow/.*draft/", source.read_text()):
            source.unlink()
            lines = [line for line in lines if f"({source.stem} " not in line]
    (folder / "CMakeLists.txt").write_text("".join(lines))


def write_facts(path: Path, facts: set[str]) -> None:
    path.write_text("".join(f"{fact}\n" for fact in sorted(facts)))


def record(build: Path, baseline: Path) -> None:
    shutil.copytree(ROOT / "include", baseline / "include", ignore=shutil.ignore_patterns("draft"))
    record_examples(baseline / "examples")
    shutil.copytree(ROOT / "examples", baseline / "pipelines")
    shutil.copytree(ROOT / "config" / "pipelines", baseline / "pipelines", dirs_exist_ok=True)
    shutil.copytree(ROOT / "config" / "profiles", baseline / "profiles")
    shutil.copy(ROOT / "config" / "phase_map.yaml", baseline)
    write_facts(baseline / "interface.txt", interface(build / "bin" / "moeflow", ROOT / "include"))
    write_facts(baseline / "sdk.txt", sdk_signatures.signatures(ROOT / "sdk" / "include", ROOT / "include"))
    with tempfile.TemporaryDirectory(prefix="moeflow-freeze-") as folder:
        work = Path(folder)
        library = build_abi_library(ROOT / "include", work)
        portable = ["--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"]
        run("abidw", *portable, "--no-elf-needed", "--out-file", baseline / "abi.xml", library, cwd=work)
        record_results(build, work, baseline)
        record_partials(build, work, baseline)


def main(build_dir: str, replaces: bool) -> str | None:
    build = Path(build_dir).resolve()
    version = generate_reference.ask(str(build / "bin" / "moeflow"), "--version").split()[1]
    baseline = FROZEN / version
    if version.startswith("0."):
        return f"error: version {version} makes no promise; raise it in CMakeLists.txt first"
    if baseline.exists() and not replaces:
        return f"error: version {version} is recorded already; raise it in CMakeLists.txt, or pass --again"
    try:
        with tempfile.TemporaryDirectory(prefix="moeflow-baseline-") as folder:
            record(build, Path(folder) / version)
            shutil.rmtree(baseline, ignore_errors=True)
            shutil.move(Path(folder) / version, baseline)
    except (OSError, subprocess.CalledProcessError) as error:
        return f"error: {error}"
    print(f"Recorded {baseline.relative_to(ROOT)}; commit it.")
    return None


if __name__ == "__main__":
    is_usage_right = len(sys.argv) >= 2 and sys.argv[2:] in ([], ["--again"])
    sys.exit(main(sys.argv[1], "--again" in sys.argv) if is_usage_right else __doc__)
