"""The base of the tests that divide a run among jobs, shards or MPI processes."""

import os
import shutil

import harness
import toy

RELAY = "lib/moeflow/moeflow-mpi"
# Open MPI stays on this machine: shared memory between processes, loopback to their launcher.
LOCAL_MPI = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
MPIRUN = shutil.which("mpirun", path=os.environ["PATH"] + ":/usr/lib64/openmpi/bin")
HAS_MPI = bool(MPIRUN) and (harness.BUILD / RELAY).exists()


def results(folder):
    """run.json tells how the run was started, so it alone may differ."""
    return toy.snapshot(folder, but=["run.json", "partials"])


class TestCase(toy.TestCase):
    def mpirun(self, *arguments, nodes=(".",) * 3, expect=0):
        """Each process works in one of `nodes`. Open MPI is not meant to be run by root."""
        self.install(RELAY)
        self.leave_root()
        command = []
        for node in nodes:
            command += [":", "-n", 1, "-wdir", self.dir / node, self.binary, *arguments, "--mpi"]
        env = {**self.env, **LOCAL_MPI}
        return self.run_program(*self.as_user, MPIRUN, *command[1:], env=env, expect=expect)

    def install_everything(self):
        for folder in ("lib/moeflow", "share/moeflow"):
            shutil.copytree(harness.BUILD / folder, self.prefix / folder, dirs_exist_ok=True)
        (self.plugins / "png.so").unlink(missing_ok=True)  # slow, and drawn from what is compared

    def assert_same_however_divided(self, *command):
        """Returns the names of the files."""
        self.moeflow(*command, "--jobs", 1, "--output-dir", "plain")
        expected = results(self.dir / "plain")
        self.moeflow(*command, "--jobs", 4, "--output-dir", "jobs")
        for index in range(3):
            self.moeflow(*command, "--shard", f"{index}/3", "--output-dir", "shards")
        self.moeflow("reduce", "shards")
        if HAS_MPI:
            self.mpirun(*command, "--output-dir", "mpi")
        for folder in ["jobs", "shards", *["mpi"] * HAS_MPI]:
            written = results(self.dir / folder)
            different = [name for name in {*expected, *written} if written.get(name) != expected.get(name)]
            self.assertEqual(different, [], folder)
        return set(expected)
