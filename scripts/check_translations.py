#!/usr/bin/env python3
"""Checks the catalogs in config/lang/ against the text in the C sources.

    scripts/check_translations.py [FOLDER...]            list the problems; exit 1 if there are any
    scripts/check_translations.py --missing [FOLDER...]  print the entries to fill in

Report text is the literals given to mf_tr, mf_note and mf_report_title, the titles and texts of
sections, charts, plots and excerpts, and the help of result tables and their columns.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

SOURCE_FOLDERS = ("core", "plugins", "sdk/src")
TOKEN = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|\w+|\\\n|\n|\S', re.S)
CONVERSION = re.compile(r"%(?:(\d+)\$)?[-+#0']*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t)?([a-zA-Z%])")
QUOTED = r'"(?:\\.|[^"\\\n])*"'
ENTRY = re.compile(rf"({QUOTED}):\s+({QUOTED})[ \t]*(?:#.*)?$|[ \t]*(?:#.*)?$", re.M)
INTTYPES = {"PRId64": "ld", "PRIu64": "lu", "PRId32": "d", "PRIu32": "u"}
# The fields of each struct in order, as far as the last that is translated, which have a star.
STRUCTS = {
    "mf_section": "order *title *text",
    "mf_chart": "order file kind *title table label series value note max_labels *text",
    "mf_plot": "order file *title *text table *x_name *y_name *size_name",
    "mf_excerpt": "order id *title *text",
}
CHART_WORD = "chart: "
FORMAT_CALLS = ("mf_tr", "mf_note")
PLAIN_CALLS = ("mf_report_title", "translate")


class Token(NamedTuple):
    text: str  # of a string, its value
    line: int
    is_string: bool = False

    def __str__(self) -> str:
        return '"' if self.is_string else self.text


Tokens = list[Token]


def string_value(literal: str) -> str:
    return literal[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")


def join_strings(tokens: Tokens) -> Tokens:
    joined: Tokens = []
    for token in tokens:
        if token.is_string and joined and joined[-1].is_string:
            joined[-1] = joined[-1]._replace(text=joined[-1].text + token.text)
        else:
            joined.append(token)
    return joined


def tokenize(path: Path) -> Tokens:
    """Without comments. A preprocessor line ends with a token ";"."""
    tokens: Tokens = []
    line, is_directive = 1, False
    for text in TOKEN.findall(path.read_text(encoding="utf-8")):
        if text == "\n" and is_directive:
            tokens.append(Token(";", line))
        elif text[0] == '"' or text in INTTYPES:
            tokens.append(Token(INTTYPES.get(text) or string_value(text), line, True))
        elif not text.startswith(("/*", "//", "\n", "\\")):
            tokens.append(Token(text, line))
        is_directive = text == "#" or (is_directive and text != "\n")
        line += text.count("\n")
    return join_strings(tokens)


def items_from(tokens: Tokens, opening: int) -> list[Tokens]:
    """The comma-separated items inside the bracket at `opening`."""
    items: list[Tokens] = [[]]
    depth = 0
    for at in range(opening + 1, len(tokens)):
        mark = str(tokens[at])
        depth += (mark in "({[") - (mark in ")}]")
        if depth < 0:
            break
        if depth == 0 and mark == ",":
            items.append([])
        else:
            items[-1].append(tokens[at])
    return items


def definitions(tokens: Tokens) -> Iterator[tuple[str, Tokens]]:
    """The bodies of macros and of initialized arrays, by name."""
    marks = [str(token) for token in tokens]
    for at, mark in enumerate(marks):
        if mark == "define" and marks[at - 1] == "#":
            yield marks[at + 1], tokens[at + 2 : marks.index(";", at)]
        elif marks[at + 1 : at + 4] == ["[", "]", "="]:
            yield mark, tokens[at + 4 : marks.index(";", at)]


class Source:
    def __init__(self, path: Path, tokens: Tokens, defined: dict[str, Tokens]) -> None:
        self.path, self.tokens, self.defined = path, tokens, defined
        self.marks = [str(token) for token in tokens]

    def expand(self, tokens: Tokens, seen: frozenset[str] = frozenset()) -> Tokens:
        expanded: Tokens = []
        for token in tokens:
            name = str(token)
            if name in self.defined and name not in seen:
                body = self.expand(self.defined[name], seen | {name})
                expanded += [part._replace(line=token.line) for part in body]
            else:
                expanded.append(token)
        return join_strings(expanded)

    def literals(self, expression: Tokens) -> Iterator[Token]:
        """The strings that it may give: those outside calls."""
        depth = 0
        for token in self.expand(expression):
            depth += (str(token) == "(") - (str(token) == ")")
            if token.is_string and depth == 0:
                yield token

    def initializers(self, at: int) -> Iterator[list[Tokens]]:
        """The items of the struct, or of each struct of the array, whose type is named at `at`."""
        ahead = "".join("w" if mark.isidentifier() else mark for mark in self.marks[at + 1 : at + 8])
        found = re.match(r"(\)|w=|w\[w?\]=)\{", ahead)
        if not found:
            return
        items = items_from(self.tokens, at + found.end())
        if "[" not in found[0]:
            yield items
            return
        for item in items:
            marks = [str(token) for token in item]
            if "{" in marks:
                yield items_from(item, marks.index("{"))

    def struct_texts(self, at: int) -> Iterator[Token]:
        fields = STRUCTS[self.marks[at]].split()
        for items in self.initializers(at):
            place = 0
            for item in filter(None, items):
                if str(item[0]) == ".":
                    names = [field.lstrip("*") for field in fields] + [item[1].text]
                    place, item = names.index(item[1].text), item[3:]
                if place < len(fields) and fields[place][0] == "*":
                    yield from self.literals(item)
                place += 1

    def help_texts(self, at: int) -> Iterator[Token]:
        for items in self.initializers(at):
            tokens = self.expand([part for item in items for part in (*item, Token(",", 0))])
            if any(str(token) == "MF_TABLE_RESULT" for token in tokens):
                yield from (t for t in tokens if t.is_string and re.fullmatch(r".*\w.*\.", t.text))

    def report_texts(self) -> Iterator[Token]:
        for at, mark in enumerate(self.marks[:-1]):
            if mark in FORMAT_CALLS + PLAIN_CALLS and self.marks[at + 1] == "(":
                for argument in items_from(self.tokens, at + 1)[1:2]:
                    yield from self.literals(argument)
            elif mark in STRUCTS:
                yield from self.struct_texts(at)
            elif mark == "mf_table_decl":
                yield from self.help_texts(at)

    def bypassing_texts(self) -> Iterator[Token]:
        """Sentences that go into a finding without mf_tr."""
        for at, mark in enumerate(self.marks[:-4]):
            value: Tokens = []
            if mark == "mf_finding_evidence" and self.marks[at + 1] == "(":
                value = items_from(self.tokens, at + 1)[-1]
            elif "finding" in mark:
                ahead = "".join(self.marks[at + 1 : at + 5])
                found = re.match(r"(\.|->)(title|advice)=", ahead)
                value = self.tokens[at + 3 + len(found[1]) :][:5] if found else []
            if value and str(value[0]) == "mf_format":
                value = value[4:]
            if value and value[0].is_string and re.search(r"[a-z]{2} [a-z]{2}", value[0].text):
                yield value[0]


def read_sources(root: Path) -> list[Source]:
    paths = sorted(path for name in SOURCE_FOLDERS for path in (root / name).rglob("*.[ch]"))
    tokens = {path: tokenize(path) for path in paths}
    own = {path: dict(definitions(tokens[path])) for path in paths}
    in_headers: dict[Path, dict[str, Tokens]] = {path.parent: {} for path in paths}
    for path in paths:
        in_headers[path.parent].update(own[path] if path.suffix == ".h" else {})
    return [Source(path, tokens[path], {**in_headers[path.parent], **own[path]}) for path in paths]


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


def untranslated(sources: list[Source], catalog: Catalog) -> Iterator[tuple[Path, Token]]:
    for source in sources:
        for token in source.report_texts():
            if token.text not in catalog.texts and re.search("[A-Za-z]{2}", CONVERSION.sub("", token.text)):
                yield source.path, token


def find_problems(root: Path, sources: list[Source], catalog: Catalog) -> Iterator[tuple[Path, int, str]]:
    yield from catalog.faults
    for path, token in untranslated(sources, catalog):
        yield path, token.line, f"no {catalog.name} translation of {quoted(token.text)}"
    for source in sources:
        for token in source.bypassing_texts():
            yield source.path, token.line, f"not passed through mf_tr: {quoted(token.text)}"
    used = {t.text for s in sources for t in (*s.tokens, *s.report_texts()) if t.is_string}
    data_files = [path for path in (root / "config").rglob("*.yaml") if "lang" not in path.parts[-3:]]
    data = " ".join(word for path in data_files for word in path.read_text("utf-8").split())
    for path, line, english, translation in catalog.entries:
        if mismatch(english, translation):
            yield path, line, f"the translation {mismatch(english, translation)}"
        if english.startswith(CHART_WORD):  # a cell, or a column's name without its unit
            word = english.removeprefix(CHART_WORD)
            is_used = word in data or any(word in text for text in used)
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

    sources, lines = read_sources(root), []
    for catalog in map(Catalog, sorted((root / "config/lang").iterdir())):
        if options.missing:
            texts = [token.text for path, token in untranslated(sources, catalog) if is_chosen(path)]
            lines += [f'{quoted(text)}:\n  ""' for text in texts]
        else:
            problems = [found for found in find_problems(root, sources, catalog) if is_chosen(found[0])]
            lines += [f"{path.relative_to(root)}:{line}: {text}" for path, line, text in problems]
    sys.stdout.writelines(f"{line}\n" for line in dict.fromkeys(lines))
    return 1 if lines and not options.missing else 0


if __name__ == "__main__":
    sys.exit(main())
