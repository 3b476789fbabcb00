"""Made inputs for the tests of `moeflow ranks`. Times are microseconds."""

import sqlite3
import sys

import harness

sys.path.insert(0, str(harness.ROOT / "tests" / "model"))
import ep_job

STEP_US = 1000
CSV_HEADER = (
    "Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
    "Communication(Not Overlapped and Exclude Receive),Preparing"
)
DATABASE_COLUMNS = (
    "computing,communication_not_overlapped,overlapped,communication,free,stage,bubble,"
    "communication_not_overlapped_and_exclude_receive,preparing"
)
CULPRIT_RULES = ("ranks.slow_rank", "ranks.expert_imbalance", "ranks.slow_link")


def times(computing, free, length=STEP_US):
    """The nine columns of a step whose rest is communication."""
    rest = length - computing - free
    return (computing, rest, 0, rest, free, length, 0, rest, 0)


def line(*cells):
    return ",".join(map(str, cells)) + "\n"


class RanksCase(harness.TestCase):
    def ranks(self, *arguments, **options):
        """Without the charts, which take most of the time."""
        pipeline = self.write("quick.yaml", "extends: ranks\nemitters: [csv, json, markdown]\n")
        return self.moeflow("run", pipeline, *arguments, **options)

    def profile(self, rank, root=None, metadata=None):
        """Makes a rank's folder in job/, and returns the folder for its result files."""
        root = self.dir / "job" / (root or f"r{rank}_ascend_pt")
        self.write_json(root / f"profiler_info_{rank}.json", {"rank_id": rank})
        if metadata:
            self.write_json(root / "profiler_metadata.json", metadata)
        (root / "ASCEND_PROFILER_OUTPUT").mkdir(exist_ok=True)
        return root / "ASCEND_PROFILER_OUTPUT"

    def step_csv(self, rank, *steps, **place):
        """Each step is (computing, free)."""
        rows = [line(rank % 8, number, *times(*step)) for number, step in enumerate(steps, 1)]
        text = f"Device_id,Step,{CSV_HEADER}\n" + "".join(rows)
        return self.write(self.profile(rank, **place) / "step_trace_time.csv", text)

    def database(self, name, table, columns, rows):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path)
        connection.execute(f"CREATE TABLE {table} ({columns},{DATABASE_COLUMNS})")
        connection.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
        connection.commit()
        connection.close()
        return path

    def operators(self, rank, operators, **place):
        """Each is ("name@group", start, duration)."""
        step = {"p2p": {}, "collective": {}}
        for key, start, duration in operators:
            info = {f"{part} Time(ms)": 0 for part in ep_job.TIME_PARTS}
            info.update({"Start Timestamp(us)": start, "Elapse Time(ms)": duration / 1000})
            kind = "p2p" if "SendRecv" in key else "collective"
            step[kind][key] = {"Communication Time Info": info, "Communication Bandwidth Info": {}}
        self.write_json(self.profile(rank, **place) / "communication.json", {"step1": step})

    def model(self, **settings):
        """Writes a modelled job into job/, and returns the truth."""
        return ep_job.write(ep_job.Job(**settings), self.dir / "job")

    def column(self, table, name, convert=str):
        return [convert(row[name]) for row in self.read_csv(f"{table}.csv")]

    def culprits(self):
        return [finding for finding in self.findings() if finding["rule"] in CULPRIT_RULES]

    def blamed(self):
        """(rank, cause) of each ranks.slow_rank."""
        subjects = (finding["subject"] for finding in self.findings("ranks.slow_rank"))
        return [(subject["rank"], subject["cause"]) for subject in subjects]
