"""Follows a Markdown page as its reader would.

A fenced block that starts with a comment holding only a file name, as `# my-op.yaml` or
`/* check/plugin.c */`, is saved under that name. An `sh` block is run. A `text` block is what the
`sh` block before it prints: each of its lines but `...` must be there, in that order.
"""

import os
import re
import textwrap

import harness

BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
FILE_NAME = re.compile(r"(?:#|/\*) ([\w./-]+\.\w+)(?: \*/)?\n")


class Reader(harness.TestCase):
    def follow(self, page, prefix=harness.BUILD, **variables):
        """Returns what each `sh` block printed. The commands see `variables` in the environment."""
        path = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
        env = {"PATH": path, **{name: str(value) for name, value in variables.items()}}
        printed = []
        for _, language, indented in BLOCK.findall((harness.ROOT / page).read_text()):
            block = textwrap.dedent(indented)
            if file_name := FILE_NAME.match(block):
                self.write(file_name[1], block)
            elif language == "sh":
                done = self.run_program("bash", "-euo", "pipefail", "-c", block, env=env)
                printed.append(done.stdout)
            elif language == "text":
                self.assert_printed(block, printed[-1])
        return printed

    def assert_printed(self, expected, printed):
        lines = iter(printed.splitlines())
        for line in expected.splitlines():
            if line.strip() != "..." and line not in lines:
                self.fail(f"the page shows the line {line!r}, and the command printed:\n{printed}")
