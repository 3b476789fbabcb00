"""Small modelled jobs of four ranks, of which rank 3 computes 30 % longer, in several layouts."""

import json
import os
import shutil

import harness

RANKS = [0, 1, 2, 3]
EPOCH_US = 1764246877000000


def compute_us(rank):
    return 130 if rank == 3 else 100


def kernel_csv(rank, start="%.3f\t"):
    rows = ["Step Id,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us)"]
    busy = compute_us(rank)
    for index in range(40):
        at, step = EPOCH_US + index * 160, index // 10
        rows.append(f"{step},2,mm,MatMul,AI_CORE,{start % at},{busy}")
        rows.append(
            f"{step},N/A,hcom_allReduce__538_{index}_1,hcom_allReduce_,COMMUNICATION,"
            f"{start % (at + busy)},{155 - busy}"
        )
    return "\n".join(rows) + "\n"


def gpu_trace(rank):
    busy, events = compute_us(rank), []
    for index in range(40):
        at = 1000000 + index * 160
        events.append(harness.span("gemm", at, busy, tid=7, cat="kernel"))
        events.append(harness.span("ncclDevKernel_AllReduce", at + busy, 155 - busy, tid=5, cat="kernel"))
    info = {"rank": rank, "world_size": len(RANKS)}
    return json.dumps(
        {"schemaVersion": 1, "deviceProperties": [], "distributedInfo": info, "traceEvents": events}
    )


class TestCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.scratch = self.dir / ".scratch"
        self.scratch.mkdir()
        self.binary, self.as_user = harness.MOEFLOW, []

    def moeflow(self, *arguments, **options):
        """Also checks that no temporary file is left."""
        command = [*self.as_user, self.binary, *arguments]
        done = self.run_program(*command, env={"TMPDIR": str(self.scratch)}, **options)
        self.assertEqual(os.listdir(self.scratch), [])
        return done

    def leave_root(self):
        """Later commands run as a user whom permissions bind, from a copy that it can reach."""
        if os.geteuid() != 0:
            return
        prefix = self.dir / ".prefix"
        for folder in ("bin", "lib/moeflow", "share/moeflow"):
            shutil.copytree(harness.BUILD / folder, prefix / folder)
        for path in [self.dir, *self.dir.rglob("*")]:
            os.chown(path, 65534, 65534, follow_symlinks=False)
        self.binary = prefix / "bin" / "moeflow"
        self.as_user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]

    def ascend_rank(self, job, rank, **options):
        folder = f"{job}/rank{rank}_ascend_pt"
        self.write(f"{folder}/ASCEND_PROFILER_OUTPUT/kernel_details.csv", kernel_csv(rank, **options))
        return self.write_json(f"{folder}/profiler_info_{rank}.json", {"rank_id": rank}).parent

    def ascend_job(self, job="job"):
        return [self.ascend_rank(job, rank) for rank in RANKS]

    def gpu_job(self, job="job", name="rank{}.json"):
        return [self.write(f"{job}/{name.format(rank)}", gpu_trace(rank)) for rank in RANKS]

    def ranks_read(self, folder="."):
        return [int(row["rank"] or -1) for row in self.read_csv(f"{folder}/sources.csv")]

    def paths_read(self, folder="."):
        return [row["path"] for row in self.read_csv(f"{folder}/sources.csv")]
