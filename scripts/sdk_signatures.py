"""What the promised headers of the SDK declare, as lines that can be compared between versions."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]
KINDS = {"FunctionDecl": "function", "VarDecl": "variable", "TypedefDecl": "type"}


def parse(headers: list[Path], include_folders: list[Path]) -> list[Node]:
    """The declarations that clang sees in the headers."""
    file = ""

    def fill_in_file(node: Node) -> Node:
        """clang names the file of a place only when it differs from that of the place before."""
        nonlocal file
        if "offset" in node:
            file = node.setdefault("file", file)
        return node

    command = ["clang", "-xc", "-std=c11", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-"]
    command += [f"-I{folder}" for folder in include_folders]
    source = "".join(f'#include "{header}"\n' for header in headers)
    dump = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    return list(json.loads(dump, object_hook=fill_in_file)["inner"])


def type_of(node: Node) -> str:
    """Without file names, and without the lengths of arrays, which grow with their enumerations."""
    text = re.sub(r"(\w+::)?\((unnamed|anonymous)[^)]*\)", "{}", node["type"]["qualType"])
    return re.sub(r"\[\d+\]", "[]", text)


def describe(node: Node, name: str) -> Iterator[str]:
    """Members have their place, since an initializer may rely on it."""
    members = node.get("inner", [])
    if node["kind"] in KINDS:
        yield f"{KINDS[node['kind']]} {name} {type_of(node)}"
    elif node["kind"] == "EnumDecl":
        yield from (f"enumerator {member['name']}" for member in members if "name" in member)
    elif node["kind"] == "RecordDecl":
        fields = [member for member in members if member["kind"] == "FieldDecl"]
        for place, field in enumerate(fields, 1):
            yield f"member {name} {place} {field.get('name', '-')} {type_of(field)}"


def signatures(sdk_include: Path, abi_include: Path) -> set[str]:
    root = sdk_include / "moeflow"
    headers = [path for path in sorted(root.rglob("*.h")) if path.parent.name != "draft"]
    titles = {str(path): f"header {path.relative_to(root)}" for path in headers}
    facts = set()
    nodes = parse(headers, [sdk_include, abi_include])
    for node, following in zip(nodes, nodes[1:] + [{}]):
        title = titles.get(node["loc"].get("expansionLoc", node["loc"]).get("file"))
        if title and not node.get("isImplicit"):
            # A struct without a tag goes by its typedef.
            name = str(node.get("name") or following.get("name", "-"))
            facts |= {f"{title} {fact}" for fact in describe(node, name)}
    for path in headers:
        title, text = titles[str(path)], path.read_text()
        for name, parameters in re.findall(r"^#define (MF_\w+)(\([^)]*\))?", text, re.MULTILINE):
            facts.add(f"{title} macro {name}{re.sub(r'[A-Za-z_0-9]+', '_', parameters)}")
        if path.parent in (root, root / "sdk"):
            facts |= {f"{title} includes {other}" for other in re.findall(r"#include <moeflow/(.+)>", text)}
    return facts
