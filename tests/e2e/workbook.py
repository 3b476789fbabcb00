"""Reads an .xlsx file with the standard library, as a spreadsheet program would."""

import re
import zipfile
from xml.etree import ElementTree


def _decode(text):
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)


def _text_of(element):
    return _decode("".join(part.text or "" for part in element.iterfind(".//{*}t")))


def _column_index(letters):
    index = 0
    for letter in letters:
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


class Workbook:
    """`sheets` maps each name to its rows of texts, numbers and None, the heading first.

    `charts` maps each title to its bars, (label, value), looked up in the cells they refer to.
    """

    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            parts = {
                name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()
            }
        self._strings = [_text_of(item) for item in parts.get("xl/sharedStrings.xml", [])]
        self.sheets = {
            sheet.get("name"): self._rows(parts[f"xl/worksheets/sheet{number}.xml"])
            for number, sheet in enumerate(parts["xl/workbook.xml"].iterfind(".//{*}sheet"), 1)
        }
        self.charts = {}
        for chart in (part for name, part in parts.items() if name.startswith("xl/charts/")):
            labels, values = (
                self._cells(chart.find(f".//{{*}}{axis}//{{*}}f").text) for axis in ("cat", "val")
            )
            self.charts[_text_of(chart.find("{*}chart/{*}title"))] = list(zip(labels, values))

    def records(self, name):
        """A sheet's rows, each a dict by heading."""
        heading, *rows = self.sheets[name]
        return [dict(zip(heading, row)) for row in rows]

    def _value(self, cell):
        assert cell.find("{*}f") is None, "a cell holds a formula"
        if cell.get("t") == "inlineStr":
            return _text_of(cell)
        value = cell.find("{*}v")
        if value is None:
            return None
        return self._strings[int(value.text)] if cell.get("t") == "s" else float(value.text)

    def _rows(self, sheet):
        cells = {}
        for cell in sheet.iterfind(".//{*}c"):
            letters, number = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r")).groups()
            cells[int(number) - 1, _column_index(letters)] = self._value(cell)
        height, width = (max((place[i] for place in cells), default=-1) + 1 for i in (0, 1))
        return [[cells.get((row, column)) for column in range(width)] for row in range(height)]

    def _cells(self, reference):
        ranges = re.findall(r"'([^']+)'!\$([A-Z]+)\$(\d+)(?::\$[A-Z]+\$(\d+))?", reference)
        return [
            self.sheets[name][row - 1][_column_index(letters)]
            for name, letters, first, last in ranges
            for row in range(int(first), int(last or first) + 1)
        ]
