#!/usr/bin/env python3
"""generate_reference.py MOEFLOW [--check]: writes docs/reference/ from what the program declares.

With --check it changes nothing, and fails when a page is stale.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
GENERATED = "Generated from the declarations by `./dev docs`; do not edit."
KINDS = ("input", "mapper", "analyzer", "emitter")
EXIT_CODES = [
    ("0", "Done; there may be warnings."),
    ("1", "Failed, or nothing could be analyzed."),
    ("2", "Wrong usage, or a wrong pipeline, profile or option."),
    ("3", "Done, but some sources failed; the report names them first."),
    ("4", "A check that was asked for failed, such as diff --fail-above."),
]
ENVIRONMENT = [
    ("MOEFLOW_PLUGIN_PATH", "Folders to search for plugins, separated by colons."),
    ("MOEFLOW_PROFILE_PATH", "Folders to search for operator profiles, separated by colons."),
    ("TRACE_ANALYSIS_LLM_CMD", "The default of --llm-command."),
    ("TMPDIR", "Where a run keeps its scratch files."),
]

Json = dict[str, Any]
Entries = list[tuple[str, str]]


@dataclass
class Command:
    name: str
    usage: str
    paragraphs: list[str]
    flags: Entries
    common_flags: Entries


def ask(program: str, *arguments: str) -> str:
    """What the program prints with none but its own plugins."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("MOEFLOW_")}
    return subprocess.check_output([program, *arguments], env=env, text=True)


def entries_of(help_text: str) -> Entries:
    """The two columns of a help text."""
    found = re.findall(r"^  (\S.*?)(?:  +|\n {4,}|$)(.*(?:\n {4,}.*)*)", help_text, re.MULTILINE)
    return [(term, " ".join(text.split())) for term, text in found]


def read_commands(program: str) -> list[Command]:
    commands = []
    for name, _ in entries_of(ask(program, "--help")):
        own, _, common = ask(program, name, "--help").partition("\nCommon flags:\n")
        usage, *blocks = own.strip("\n").split("\n\n")
        flags = entries_of(blocks.pop()) if blocks and blocks[-1].startswith("  ") else []
        commands.append(Command(name, usage.removeprefix("Usage: "), blocks, flags, entries_of(common)))
    return commands


def common_flags(commands: list[Command]) -> Entries:
    return max((command.common_flags for command in commands), key=len)


def prose(text: str) -> str:
    """Plain text in Markdown; what stands in backticks stays code."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([*<\\]|\b_|_\b)", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    head = ["| " + " | ".join(headings) + " |", "|" + "---|" * len(headings)]
    return "\n".join(head + lines) if lines else ""


def entry_table(heading: str, entries: Entries) -> str:
    return table([heading, "Meaning"], ([f"`{term}`", prose(text)] for term, text in entries))


def page(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", GENERATED, *filter(None, blocks)]) + "\n"


def commands_page(commands: list[Command]) -> str:
    blocks = []
    for command in commands:
        blocks += [f"## {command.name}", f"```\n{command.usage}\n```"]
        blocks += [f"```\n{text}\n```" if text[0] == " " else prose(text) for text in command.paragraphs]
        blocks.append(entry_table("Argument", command.flags))
    blocks += ["## Common flags", entry_table("Flag", common_flags(commands))]
    blocks += ["## Exit codes", entry_table("Code", EXIT_CODES)]
    return page("Commands", [*blocks, "## Environment", entry_table("Variable", ENVIRONMENT)])


def public(tables: list[Json], key: str) -> list[Json]:
    """A table named step:name is that step's own business."""
    return [entry for entry in tables if ":" not in entry[key]]


def option_row(option: Json) -> list[str]:
    choices = f" One of {code(option['choices'])}." if option["choices"] else ""
    default = f"`{option['default']}`" if option["default"] else ""
    return [f"`{option['name']}`", option["type"], default, prose(option["help"]) + choices]


def need_text(need: Json) -> str:
    notes = [*need["columns"], *(["optional"] if need["optional"] else [])]
    name = "every table" if need["table"] == "*" else f"`{need['table']}`"
    return f"{name} ({', '.join(notes)})" if notes else name


def part_text(part: Json) -> str:
    lists = {
        "Needs": ", ".join(need_text(need) for need in public(part["needs"], "table")),
        "Produces": code(product["name"] for product in public(part["produces"], "name")),
        "Adds to the pipeline": code(part["brings"]),
    }
    lines = [f"- {label}: {items}" for label, items in lists.items() if items]
    return "\n".join([f"{part['stage'].capitalize()} stage. {prose(part['help'])}", "", *lines]).strip()


def plugins_page(components: list[Json]) -> str:
    blocks = ["Set an option in a pipeline file, or with `--set STEP.OPTION=VALUE`."]
    for kind in KINDS:
        blocks.append(f"## {kind.capitalize()}s")
        of_kind = [component for component in components if component["kind"] == kind]
        for name in sorted({component["name"] for component in of_kind}):
            parts = [component for component in of_kind if component["name"] == name]
            options = {option["name"]: option for part in parts for option in part["options"]}
            blocks += [f"### {name}", *map(part_text, parts)]
            blocks.append(table(["Option", "Type", "Default", "Meaning"], map(option_row, options.values())))
    return page("Plugins and their options", blocks)


def table_blocks(name: str, makers: list[tuple[str, Json]]) -> list[str]:
    bases = [(maker, decl) for maker, decl in makers if not decl["extends"]] or makers
    base = bases[0][1]
    role = "A result. " if base["result"] else "Crosses the stages. " if base["crosses"] else ""
    rows: dict[str, list[str]] = {}
    for maker, decl in sorted(makers, key=lambda pair: bool(pair[1]["extends"])):
        for column in decl["columns"]:
            type_name = f"decimal({column['decimals']})" if column["decimals"] else column["type"]
            row = rows.setdefault(column["name"], [f"`{column['name']}`", type_name, column["unit"], ""])
            text = prose(column["help"] or "") + " Hidden." * column["hidden"]
            if decl["extends"]:
                row[-1] = f"{row[-1]} From `{maker}`: {text}".strip()
            elif not row[-1]:
                row[-1] = text
    made_by = code(sorted({maker for maker, _ in bases}))
    text = f"{prose(base['help'])} {role}Made by {made_by}."
    return [f"## {name}", text, table(["Column", "Type", "Unit", "Meaning"], rows.values())]


def tables_page(components: list[Json]) -> str:
    makers: dict[str, list[tuple[str, Json]]] = {}
    for component in components:
        for decl in public(component["produces"], "name"):
            makers.setdefault(decl["name"], []).append((component["name"], decl))
    makers.pop("*", None)
    legend = (
        "A result is written as `NAME.csv`. A table that crosses the stages is stored in the result "
        "folder; any other lasts as long as its stage. `decimal(3)` is an integer that counts "
        "thousandths of the unit. Hidden columns are left out of files and reports. Some tables gain "
        "columns that depend on the input."
    )
    blocks = [block for name in sorted(makers) for block in table_blocks(name, makers[name])]
    return page("Tables", [legend, *blocks])


def roff(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-")
    return re.sub(r"^(?=[.'])", r"\\&", re.sub(r"`([^`]*)`", r"\\fB\1\\fR", escaped), flags=re.M)


def roff_entries(entries: Entries) -> list[str]:
    return [f".TP\n\\fB{roff(term)}\\fR\n{roff(text)}" for term, text in entries]


def manual_page(commands: list[Command]) -> str:
    lines = [
        f'.\\" {GENERATED}',
        '.TH MOEFLOW 1 "" moeflow "User Commands"',
        ".SH NAME\nmoeflow \\- name what costs the time in an accelerator profile",
        ".SH SYNOPSIS\n.B moeflow\n.I COMMAND\n.RI [ ARGUMENTS ]",
        ".SH DESCRIPTION\nmoeflow reads profiles of Ascend NPUs and GPUs, and says which rank, expert,",
        "core, link, kernel or host thread costs the time, how much, and what to try. Start with",
        '.BR "moeflow analyze PATH" .',
        ".SH COMMANDS",
    ]
    for command in commands:
        lines += [f".SS {command.name}", f"\\fB{roff(command.usage)}\\fR"]
        lines += [f".PP\n{roff(text)}" for text in command.paragraphs] + roff_entries(command.flags)
    lines += [".SH COMMON FLAGS", *roff_entries(common_flags(commands))]
    lines += [".SH EXIT STATUS", *roff_entries(EXIT_CODES), ".SH ENVIRONMENT", *roff_entries(ENVIRONMENT)]
    return "\n".join([*lines, ".SH SEE ALSO\nThe manual in\n.I share/doc/moeflow\nof the installation.\n"])


def main(program: str, *flags: str) -> int:
    commands = read_commands(program)
    components = json.loads(ask(program, "plugins", "list", "--json"))
    components.sort(key=lambda component: str(component["plugin"]))
    pages = {
        FOLDER / "commands.md": commands_page(commands),
        FOLDER / "plugins.md": plugins_page(components),
        FOLDER / "tables.md": tables_page(components),
        FOLDER / "moeflow.1": manual_page(commands),
    }
    stale = [path for path, text in pages.items() if not path.exists() or path.read_text("utf-8") != text]
    for path in stale:
        if "--check" in flags:
            print(f"docs/reference/{path.name} is stale; run ./dev docs", file=sys.stderr)
        else:
            FOLDER.mkdir(exist_ok=True)
            path.write_text(pages[path], "utf-8")
    return 1 if stale and "--check" in flags else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
