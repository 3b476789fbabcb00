"""Jobs, shards and MPI give one result on the reference profiles."""

import shutil

import divided
import harness


@harness.needs_shared_data
class Divided(divided.TestCase):
    def check(self, command, folder, table):
        self.install_everything()
        shutil.copytree(harness.SHARED_DATA / folder, self.dir / "profiles")
        self.assertIn(table, self.assert_same_however_divided(command, "profiles"))

    def test_ascend_timelines(self):
        self.check("analyze", "msprof/made_4rank", "slow_ranks.csv")

    def test_the_output_folder_may_lie_in_a_profile(self):
        self.install_everything()
        profile = shutil.copytree(harness.SHARED_DATA / "cluster/dp2-db/rank0_ascend_pt", self.dir / "p")
        profile.chmod(0o755)
        self.moeflow("analyze", "p", "--shard", "0/1", "--output-dir", "p/out")
        self.moeflow("reduce", "p/out")
        self.assertEqual(self.run_json(profile / "out")["sources"][0]["status"], "read")

    def test_ascend_results(self):
        self.check("ranks", "cluster/hostbound-8ranks", "slow_ranks.csv")

    def test_pytorch_traces(self):
        self.check("analyze", "chrome/two-ranks", "device_breakdown.csv")
