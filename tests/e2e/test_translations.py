"""`--lang zh`: the catalogs are complete, and their checker finds what it should."""

import re
import sys

import harness

CHECKER = harness.ROOT / "scripts" / "check_translations.py"
CHINESE = re.compile("[\u4e00-\u9fff]")
SOURCE = r"""
static const mf_section section = {200, "Links", .table = "links"};
void f(void) {
    mf_tr(ctx, "Rank %d is " "slow.", 1);
    mf_note(ctx, "%s took %zu.", name, count);
    finding.title = "This is not translated";
}
#define SIZE MF_INT_COLUMN("size_bytes", "bytes", "The size.")
const mf_table_decl links = {"links", NULL, MF_TABLE_RESULT, MF_COLUMNS(SIZE)};
"""


class Catalogs(harness.TestCase):
    def test_the_checker_finds_each_kind_of_fault(self):
        self.write("plugins/p.c", SOURCE)
        entries = ['"Links": "链路"', '"%s took %zu.": "%zu：%s"', '"Gone": "无"', '"chart: links": "链路"']
        self.write("config/lang/zh/p.yaml", "\n".join(entries))
        done = self.run_program(sys.executable, CHECKER, "--root", self.dir, expect=1)
        self.assertEqual(
            done.stdout.splitlines(),
            [
                'plugins/p.c:8: no zh translation of "column: size"',
                'plugins/p.c:4: no zh translation of "Rank %d is slow."',
                'plugins/p.c:8: no zh translation of "The size."',
                'plugins/p.c:6: not passed through mf_tr: "This is not translated"',
                "config/lang/zh/p.yaml:2: the translation takes other arguments than its text",
                'config/lang/zh/p.yaml:3: no source has the text "Gone"',
            ],
        )
