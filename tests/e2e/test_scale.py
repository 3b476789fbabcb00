"""Jobs, --memory, shards and MPI give one result."""

import json
import os
import shutil
import unittest

import divided
import toy
from divided import results

SOURCES = [[1, 2], [30, 40], [], [5], [6, 7, 8], [9], [10], [11], [12], [13], [14]]
TOTALS = [sum(values) for values in SOURCES]


class Scale(divided.TestCase):
    def setUp(self):
        super().setUp()
        self.write_sources(*SOURCES)

    def plain_result(self, *arguments, **options):
        self.run_toy("--output-dir", "plain", "--jobs", 1, *arguments, **options)
        (self.dir / "log").unlink()
        return results(self.dir / "plain")


class Jobs(Scale):
    def test_any_job_count_writes_the_same_bytes(self):
        expected = self.plain_result()
        for jobs in (2, 4, 64):
            self.run_toy("--jobs", jobs)
            self.assertEqual(results(self.out), expected)
        self.assertEqual(self.totals(), TOTALS)


@unittest.skipIf(toy.IS_SANITIZED, "the sanitizers add memory of their own")
class Memory(toy.TestCase):
    def most_held_at_once(self):
        held = most = 0
        for line in (self.dir / "log").read_text().splitlines():
            held += {"hold": 1, "free": -1}.get(line.split()[0], 0)
            most = max(most, held)
        return most

    def test_reads_as_many_sources_at_a_time_as_fit(self):
        self.write_sources(*["hold 40"] * 3)
        self.run_toy("--jobs", 3, "--memory", "70M")
        self.assertEqual(self.totals(), [1, 1, 1])
        self.assertEqual(self.most_held_at_once(), 1)

    def test_sources_that_are_too_large_together_are_read_again_one_by_one(self):
        self.write_sources([1], "hold 40", "hold 40", "hold 40")
        self.run_toy("--jobs", 3, "--memory", "70MiB")
        self.assertEqual(self.totals(), [1, 1, 1, 1])

    def test_a_source_that_never_fits_costs_that_source(self):
        self.write_sources([1], "hold 200", [3])
        done = self.run_toy("--memory", "0.05G", expect=3)
        self.assert_says(done, "data/s1.toy is left out", "51 MiB that --memory allows")
        self.assertEqual(self.totals(), [1, 3])

    def test_a_lone_source_is_capped_too(self):
        self.write_sources("hold 200")
        self.assert_says(self.run_toy("--memory", "50M", expect=1), "raise --memory")
        self.assertFalse(self.out.exists())

    def test_a_size_needs_a_unit(self):
        for size in ("512", "lots", "4X", "-1G"):
            self.assert_says(self.run_toy(f"--memory={size}", expect=2), "such as 512M or 4G")


class Shards(Scale):
    def run_shards(self, count, *arguments, only=None, **options):
        for index in only or range(count):
            done = self.run_toy("--shard", f"{index}/{count}", *arguments, **options)
        return done

    def partial(self, index):
        return self.out / "partials" / f"source-{index}.partial"

    def test_shards_in_any_order_reduce_to_the_same_bytes(self):
        expected = self.plain_result()
        done = self.run_shards(3, only=[2, 0, 1])
        self.assertIn("moeflow reduce output", done.stdout)
        self.assertEqual(os.listdir(self.out), ["partials"])
        self.assertCountEqual(self.log("read"), [f"data/s{i}.toy" for i in range(len(SOURCES))])
        self.assertIn("data/s1.toy is the largest", self.moeflow("reduce", "output").stdout)
        self.assertEqual(results(self.out), expected)
        self.assert_no_litter()

    def test_shards_may_run_at_once_and_outnumber_the_sources(self):
        expected = self.plain_result()
        shards = [self.start_toy("--shard", f"{index}/13") for index in range(13)]
        self.assertEqual([shard.wait() for shard in shards], [0] * 13)
        self.moeflow("reduce", "output")
        self.assertEqual(results(self.out), expected)

    def test_reduce_keeps_the_flags_and_the_pipeline_of_the_shards_from_any_folder(self):
        self.run_shards(2, "--set", "echo.text=kept")
        (self.dir / "p.yaml").unlink()
        self.moeflow("reduce", "../output", cwd=self.dir / "data")
        self.assertEqual(self.read_json("echo.json")["text"], "kept")
        self.assertEqual([row["value"] for row in self.read_csv("shares.csv")], ["30", "40"])

    def test_a_rerun_reads_only_what_is_missing_changed_or_damaged(self):
        self.run_shards(1)
        (self.dir / "log").unlink()
        self.partial(2).unlink()
        self.write_sources([99], first=5)
        self.partial(7).write_bytes(self.partial(7).read_bytes()[:-1])
        counts = json.loads(self.run_shards(1, "--json").stdout)
        self.assertEqual((counts["read"], counts["skipped"]), (3, len(SOURCES) - 3))
        self.assertCountEqual(self.log("read"), ["data/s2.toy", "data/s5.toy", "data/s7.toy"])
        self.moeflow("reduce", "output")
        self.assertEqual(self.totals()[5], 99)

    def test_a_missing_shard_is_named_and_nothing_is_written(self):
        self.run_shards(3, only=[0, 2])
        done = self.moeflow("reduce", "output", expect=1)
        self.assert_says(done, "4 of the 11 sources", "data/s4.toy: it is missing", "--shard 1/3;")
        self.assertEqual(os.listdir(self.out), ["partials"])

    def test_damage_anywhere_in_a_partial_is_found(self):
        self.run_shards(2)
        whole = self.partial(1).read_bytes()
        places = [*range(0, len(whole), len(whole) // 12), len(whole) - 20, len(whole) - 1]
        flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
        for damaged in [*flipped, b"", whole[:40], whole[:-16], whole + b"\0"]:
            self.partial(1).write_bytes(damaged)
            done = self.moeflow("reduce", "output", expect=1)
            self.assert_says(done, "source-1.partial, for data/s1.toy: it is damaged", "1/2")

    def test_a_partial_of_another_format_is_refused(self):
        self.run_shards(1)
        whole = self.partial(0).read_bytes()
        self.partial(0).write_bytes(whole[:8] + b"\x07" + whole[9:])
        self.assert_says(self.moeflow("reduce", "output", expect=1), "it has format 7")

    def test_stale_partials_are_named(self):
        self.run_shards(2)
        self.write_sources([77], first=3)
        shutil.copy(self.partial(0), self.partial(2))
        done = self.moeflow("reduce", "output", expect=1)
        self.assert_says(done, "s3.toy: it is stale: the source has changed", "another source")
        self.run_shards(2, "--set", "echo.text=other", only=[1])
        done = self.moeflow("reduce", "output", expect=1)
        self.assert_says(done, "s0.toy: it is stale: made with other flags", "--shard 0/2;")

    def test_a_source_that_crashed_is_reported_by_its_shard_and_by_reduce(self):
        self.write_sources("crash", first=3)
        expected = self.plain_result(expect=3)
        self.assert_says(self.run_shards(2, only=[1], expect=3), "data/s3.toy is left out")
        self.run_shards(2, only=[0])
        self.moeflow("reduce", "output", expect=3)
        self.assertEqual(results(self.out), expected)

    def test_reduce_says_which_source_it_cannot_revisit(self):
        self.run_shards(2)
        shutil.rmtree(self.dir / "data")
        self.assert_says(self.moeflow("reduce", "output"), "cannot reach data/s1.toy")
        self.assertEqual(self.totals(), TOTALS)

    def test_wrong_usage(self):
        for shard in ("2/2", "1", "a/b", "-1/2", "0/0"):
            self.assert_says(self.run_toy(f"--shard={shard}", expect=2), "shards count from 0")
        self.assert_says(self.run_toy("--shard", "0/2", "--mpi", expect=2), "exclude each other")
        self.assert_says(self.run_toy("-", "--shard", "0/2", expect=2), "save it as a file")
        self.assert_says(self.moeflow("reduce", "data", expect=1), "no shard has run in data")
        self.assert_says(self.moeflow("reduce", expect=2), "reduce takes one folder")
        self.assert_says(self.run_toy("--mpi", expect=2), "built without MPI")


@unittest.skipUnless(divided.HAS_MPI, "MPI is absent")
class Mpi(Scale):
    def test_three_processes_share_the_sources_and_write_the_same_bytes(self):
        expected = self.plain_result()
        done = self.mpirun("run", "p.yaml")
        self.assertEqual(results(self.out), expected)
        self.assertEqual(done.stdout.count("is the largest"), 1)
        paths = [f"data/s{i}.toy" for i in range(len(SOURCES))]
        self.assertCountEqual(self.log("read"), [*paths, "data/s1.toy"])
        self.assertCountEqual(self.log("committed"), paths)
        self.assert_no_litter()

    def test_sources_stay_on_the_node_that_has_them(self):
        expected = self.plain_result()
        nodes = ["empty", "odd", "even"]
        for node in nodes:
            self.write(f"{node}/p.yaml", toy.PIPELINE)
        for index, values in enumerate(SOURCES):
            self.write_sources(values, folder=f"{nodes[2 - index % 2]}/data", first=index)
        self.mpirun("run", "p.yaml", nodes=nodes)
        self.assertEqual(results(self.dir / "empty" / "output"), expected)
        self.assertFalse((self.dir / "odd" / "output").exists())

        self.mpirun("run", "p.yaml", "--set", "listing.beside=true", nodes=nodes)
        self.assertEqual((self.dir / "odd/data/s1.toy.txt").read_text(), "30 40")

    def test_a_crash_costs_one_source(self):
        self.write_sources("crash", "fail", first=4)
        expected = self.plain_result(expect=3)
        self.assert_says(self.mpirun("run", "p.yaml", expect=3), "data/s4.toy is left out")
        self.assertEqual(results(self.out), expected)

    def test_errors_end_the_job_with_one_message(self):
        done = self.mpirun("run", "p.yaml", "nowhere", expect=1)
        self.assertEqual(done.stderr.count("no process finds anything to analyze at nowhere"), 1)
        self.write("other/p.yaml", toy.PIPELINE.replace("echo, ", ""))
        done = self.mpirun("run", "p.yaml", nodes=[".", "other"], expect=2)
        self.assert_says(done, "process 1 runs another pipeline")
        self.assertFalse(self.out.exists())


class Analyze(divided.TestCase):
    def test_the_shipped_command_on_modelled_traces(self):
        self.install_everything()
        cause = "late-rank,rank=2,cost=30%"
        self.model_moe("traces", "--format", "sglang", "--ranks", 4, "--cubes", 4, "--cause", cause)
        files = self.assert_same_however_divided("analyze", "traces")
        self.assertLessEqual({"findings.json", "phase_instances.csv", "report.html"}, files)
