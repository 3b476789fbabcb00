#!/usr/bin/env python3
"""Checks the catalogs in config/lang/ against the text in the C sources.

    scripts/check_translations.py [FOLDER...]            list the problems; exit 1 if there are any
    scripts/check_translations.py --missing [FOLDER...]  print the entries to fill in

Report text is the literals given to mf_tr, mf_note and mf_report_title, the titles and texts of
sections, charts, plots and excerpts, the help of result tables, and the help and the headings
of their columns. xgettext reads the sources.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

SOURCE_FOLDERS = ("core", "plugins", "sdk/src", "sdk/include")
# Its catalog only spells out the names of columns.
SOURCE_LANGUAGE = "en"
CALLS = ("mf_tr", "mf_note", "mf_report_title", "translate")
CONVERSION = re.compile(r"%(?:(\d+)\$)?[-+#0']*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t)?([a-zA-Z%])")
QUOTED = r'"(?:\\.|[^"\\\n])*"'
ENTRY = re.compile(rf"({QUOTED}):\s+({QUOTED})[ \t]*(?:#.*)?$|[ \t]*(?:#.*)?$", re.M)
PO_MESSAGE = re.compile(rf"((?:^#: .*\n)+)(?:#.*\n)*msgid ((?:{QUOTED}\n)+)", re.M)
WORD = re.compile(r"(?:chart|column): (.*)")

# A statement ends with the first line that ends in a semicolon.
DESCRIPTION = re.compile(r"\bmf_(?:section|chart|plot|excerpt)\b(?:\)| \w+(?:\[\w*\])? =)(?s:.*?);$", re.M)
TABLE = re.compile(r"\bmf_table_decl\b(?:\)| \w+ =)(?s:.*?);$", re.M)
MACRO = re.compile(r"^#define (\w+)(?:.*\\\n)*.*", re.M)
COLUMN = re.compile(r'\bMF_\w+_COLUMN\(\s*"([^"]+)"')
UNIT_SUFFIX = re.compile(r"_(?:ns|us|ms|s|pct|gb_s|bytes|mb|mhz)$")
BYPASS = re.compile(
    r"(?:finding\w*(?:\.|->)(?:title|advice) =|mf_finding_evidence\([^,;]*,[^,;]*,)"
    r'\s*(?:mf_format\(\s*\w+,\s*)?"'
)
TITLE = re.compile(r"[A-Z][\w-]*[a-z]|[A-Z].* .*|.* .*\.", re.S)
SENTENCE = re.compile(r".*\w.*\.")


class Text(NamedTuple):
    path: Path
    line: int
    text: str


def extract(root: Path, paths: list[Path], *options: str) -> list[Text]:
    """The string literals that xgettext finds, at each of their places."""
    # Read as bytes, since some literals are the magic numbers of files.
    command = ["xgettext", "--language=C", "--from-code=ISO-8859-1", "--no-wrap", "--output=-"]
    names = [str(path.relative_to(root)) for path in paths]
    done = subprocess.run([*command, *options, *names], cwd=root, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr.decode(errors="replace")[-1000:])
    texts = []
    for places, literals in PO_MESSAGE.findall(done.stdout.decode(errors="replace")):
        escaped = "".join(literal[1:-1] for literal in literals.split("\n"))
        text = escaped.encode("latin-1", "replace").decode("unicode_escape").encode("latin-1").decode(errors="replace")
        text = re.sub(r"<PRI(\w)(\d+)>", lambda size: "l" * (size[2] == "64") + size[1], text)
        texts += [Text(root / name, int(line), text) for name, line in re.findall(r"(\S+):(\d+)", places)]
    return sorted(texts)


def lines_of(found: re.Match[str]) -> range:
    first = found.string.count("\n", 0, found.start()) + 1
    return range(first, first + found[0].count("\n") + 1)


class Sources:
    def __init__(self, root: Path) -> None:
        paths = sorted(path for name in SOURCE_FOLDERS for path in (root / name).rglob("*.[ch]"))
        self.code = {path: path.read_text(encoding="utf-8") for path in paths}
        self.sdk_headers = [path for path in paths if root / "sdk/include" in path.parents]
        self.literals = extract(root, paths, "--extract-all")
        called = extract(root, paths, *(f"--keyword={name}:2" for name in CALLS))
        described = {place for path in paths for place in self.places(path, DESCRIPTION, "")}
        helps = {place for path in paths for place in self.places(path, TABLE, "MF_TABLE_RESULT")}
        self.report_texts = called + [
            literal
            for literal in self.literals
            if (literal[:2] in described and TITLE.fullmatch(literal.text))
            or (literal[:2] in helps and SENTENCE.fullmatch(literal.text))
        ]
        columns = (
            Text(path, lines_of(found)[0], found[1]) for path, code in self.code.items() for found in COLUMN.finditer(code)
        )
        self.columns = [column for column in columns if column[:2] in helps]

    def places(self, path: Path, statement: re.Pattern[str], mark: str) -> Iterator[tuple[Path, int]]:
        """The lines of the statements that hold `mark`, and of the folder's and the SDK's macros that they use."""
        pending = [(path, found) for found in statement.finditer(self.code[path]) if mark in found[0]]
        homes = [*self.sdk_headers, *path.parent.glob("*.h"), path] if pending else []
        macros = {found[1]: (home, found) for home in homes for found in MACRO.finditer(self.code[home])}
        for home, found in pending:
            yield from ((home, line) for line in lines_of(found))
            pending += [macros.pop(word) for word in re.findall(r"\w+", found[0]) if word in macros]

    def bypassing_texts(self) -> Iterator[Text]:
        """Sentences that go into a finding without mf_tr."""
        places = {(path, lines_of(found)[-1]) for path, code in self.code.items() for found in BYPASS.finditer(code)}
        return (text for text in self.literals if text[:2] in places and re.search("[a-z]{2} [a-z]{2}", text.text))


def arguments_of(text: str) -> set[tuple[object, str]]:
    """What a text is filled with: printf's arguments by position, and the page's {0}."""
    found: set[tuple[object, str]] = {(name, "") for name in re.findall(r"\{\d\}", text)}
    place = 0
    for position, width, precision, length, kind in CONVERSION.findall(text):
        place += [width, precision].count("*") + (kind != "%")
        if kind != "%":
            found.add((int(position or place), length + kind))
    return found


def mismatch(english: str, translation: str) -> str:
    numbered = {bool(found[0]) for found in CONVERSION.findall(translation) if found[4] != "%"}
    if not translation.strip():
        return "is empty"
    if arguments_of(english) != arguments_of(translation) or len(numbered) > 1:
        return "takes other arguments than its text"
    if arguments_of(english) and "%" in CONVERSION.sub("", translation):
        return "has a percent sign that is not doubled"
    return ""


class Catalog:
    """The files of one language. An entry is two double-quoted strings, as in JSON."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.entries: list[tuple[Path, int, str, str]] = []
        self.faults: list[tuple[Path, int, str]] = []
        for path in sorted(folder.glob("*.yaml")):
            self.read(path)
        self.texts = {english for _, _, english, _ in self.entries}

    def read(self, path: Path) -> None:
        text, at = path.read_text(encoding="utf-8") + "\n", 0
        while at < len(text):
            line, found = text.count("\n", 0, at) + 1, ENTRY.match(text, at)
            if not found:
                self.faults.append((path, line, 'write an entry as "English": "translation"'))
            elif found[1]:
                self.entries.append((path, line, json.loads(found[1]), json.loads(found[2])))
            at = text.index("\n", found.end() if found else at) + 1


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def untranslated(sources: Sources, catalog: Catalog) -> Iterator[Text]:
    if catalog.name == SOURCE_LANGUAGE:
        return
    for found in sources.columns:
        stem = UNIT_SUFFIX.sub("", found.text)
        if catalog.texts.isdisjoint(f"{kind}: {word}" for kind in ("column", "chart") for word in (found.text, stem)):
            yield found._replace(text=f"column: {stem}")
    for found in sorted(sources.report_texts):
        if found.text not in catalog.texts and re.search("[A-Za-z]{2}", CONVERSION.sub("", found.text)):
            yield found


def find_problems(root: Path, sources: Sources, catalog: Catalog) -> Iterator[tuple[Path, int, str]]:
    yield from catalog.faults
    for path, line, text in untranslated(sources, catalog):
        yield path, line, f"no {catalog.name} translation of {quoted(text)}"
    for path, line, text in sources.bypassing_texts():
        yield path, line, f"not passed through mf_tr: {quoted(text)}"
    used = {literal.text for literal in sources.literals}
    all_used = "\n".join(used)
    data_files = [path for path in (root / "config").rglob("*.yaml") if "lang" not in path.parts[-3:]]
    data = " ".join(word for path in data_files for word in path.read_text("utf-8").split())
    for path, line, english, translation in catalog.entries:
        if mismatch(english, translation):
            yield path, line, f"the translation {mismatch(english, translation)}"
        if word := WORD.fullmatch(english):  # a cell, or a column's name without its unit
            is_used = word[1] in data or word[1] in all_used
        else:
            is_used = english in used or english in data
        if not is_used:
            yield path, line, f"no source has the text {quoted(english)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="only these folders or files")
    parser.add_argument("--missing", action="store_true", help="print the entries to fill in")
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[1], help="the project")
    options = parser.parse_args()
    root = options.root.resolve()

    def is_chosen(path: Path) -> bool:
        return any(path.is_relative_to(chosen.resolve()) for chosen in options.paths or [root])

    sources, lines = Sources(root), []
    for catalog in map(Catalog, sorted((root / "config/lang").iterdir())):
        if options.missing:
            texts = [text for path, _, text in untranslated(sources, catalog) if is_chosen(path)]
            lines += [f'{quoted(text)}:\n  ""' for text in texts]
        else:
            problems = [found for found in find_problems(root, sources, catalog) if is_chosen(found[0])]
            lines += [f"{path.relative_to(root)}:{line}: {text}" for path, line, text in problems]
    sys.stdout.writelines(f"{line}\n" for line in dict.fromkeys(lines))
    return 1 if lines and not options.missing else 0


if __name__ == "__main__":
    sys.exit(main())
