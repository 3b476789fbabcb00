"""Made inputs in the formats of kernel profilers. None of them is a capture."""

import csv
import io

import harness

ASCEND_COLUMNS = [
    "Step Id", "Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)", "Block Dim",
    "Input Shapes", "Input Data Types", "Input Formats",
    "Output Shapes", "Output Data Types", "Output Formats",
    "aicore_time(us)", "aic_total_cycles", "aic_mac_time(us)", "aic_scalar_time(us)",
    "aic_mte2_time(us)", "aic_fixpipe_time(us)", "aiv_vec_time(us)", "aiv_mte3_time(us)",
]  # fmt: skip
SOL = "GPU Speed Of Light Throughput"


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def ascend_row(op, inputs="", outputs="", us=100, **given):
    """Types are BF16 and formats ND unless given. `mhz` makes cycle totals that show that clock."""

    def slots(key, shapes, usual):
        return given.get(key, ";".join([usual] * (shapes.count(";") + 1)))

    blocks = given.get("blocks", 20)
    core_us = given.get("core_us", us if "mhz" in given else 0)
    return [
        given.get("step", 1), given.get("name", f"aclnn_{op}"), op, given.get("core", "AI_CORE"),
        f"{given.get('start', 1000)}\t", us, blocks,
        f'"{inputs}"', slots("types", inputs, "DT_BF16"), slots("formats", inputs, "ND"),
        f'"{outputs}"', slots("out_types", outputs, "DT_BF16"), slots("out_formats", outputs, "ND"),
        core_us, round(core_us * blocks * given.get("mhz", 0)),
        *(given.get(pipe, 0) for pipe in ("mac", "scalar", "mte2", "fixpipe", "vec", "mte3")),
    ]  # fmt: skip


def gpu_launch(name="gemm(float *, int)", us=100, compute=70, memory=30, waves=4, more=()):
    """A name and its (section, metric, unit, value) rows. A metric that is None is left out."""
    metrics = [
        (SOL, "Duration", "us", us),
        (SOL, "Compute (SM) Throughput", "%", compute),
        (SOL, "Memory Throughput", "%", memory),
        ("Launch Statistics", "Waves Per SM", "", waves),
        *more,
    ]
    return name, [metric for metric in metrics if metric[3] is not None]


def console_text(launches):
    lines = ["==PROF== Connected to process 7", "程序的输出, 1", '{"loss": 1}', "[7] app@host"]
    rule = f"    {'-' * 40} {'-' * 15} {'-' * 20}"
    for name, metrics in launches:
        lines.append(f"  {name} (64, 2, 1)x(128, 1, 1), Context 1, Stream 7, Device 0, CC 9.0")
        for section, metric, unit, value in metrics:
            heading = f"    {'Metric Name':<40} {'Metric Unit':>15} {'Metric Value':>20}"
            row = f"    {metric:<40} {unit:>15} {value:>20}"
            lines += [f"    Section: {section}", rule, heading, rule, row, rule, ""]
    return "\n".join(lines) + "\n"


NCU_COLUMNS = ["ID", "Process ID", "Kernel Name", "Context", "Block Size", "Grid Size", "Device"]


def ncu_lead(number, name):
    return [number, 7, name, 1, "(128, 1, 1)", "(64, 2, 1)", 0]


def details_page(launches):
    rows = [[*NCU_COLUMNS, "Section Name", "Metric Name", "Metric Unit", "Metric Value"]]
    rows[0] += ["Rule Name", "Rule Type", "Rule Description"]
    for number, (name, metrics) in enumerate(launches):
        rows += [[*ncu_lead(number, name), *metric] for metric in metrics]
    return "==PROF== Connected to process 7\n" + as_csv(rows, quoting=csv.QUOTE_ALL)


def raw_page(name, metrics):
    """One launch; `metrics` maps each raw name to its unit and its value."""
    units, values = zip(*metrics.values())
    rows = [[*NCU_COLUMNS, *metrics], [*[""] * len(NCU_COLUMNS), *units]]
    return as_csv([*rows, [*ncu_lead(0, name), *values]], quoting=csv.QUOTE_ALL)


class KernelCase(harness.TestCase):
    def write_ascend(self, *rows, name="kernel_details.csv"):
        return self.write(name, as_csv([ASCEND_COLUMNS, *rows]))

    def kernels(self, *arguments, **options):
        """Runs the command, keeps the process in `self.done`, and returns kernels.csv."""
        self.done = self.moeflow("kernels", *arguments, **options)
        return self.read_csv("kernels.csv")

    def refused(self, *arguments, expect=1):
        return self.moeflow("kernels", *arguments, expect=expect).stderr

    def assert_cells(self, rows, columns, expected):
        """Compares the named columns; an expected number is compared as one."""
        found = [[row[column] for column in columns.split()] for row in rows]
        for cells, wanted in zip(found, expected):
            for index, value in enumerate(wanted):
                if not isinstance(value, str) and cells[index]:
                    cells[index] = float(cells[index])
        self.assertEqual(found, [list(row) for row in expected])

    def metrics(self, place=1):
        """The rows of kernel_sections for one kernel, by section and metric."""
        rows = [row for row in self.read_csv("kernel_sections.csv") if row["place"] == str(place)]
        return {(row["section"], row["metric"]): row["value"] or row["note"] for row in rows}
