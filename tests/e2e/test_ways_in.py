"""Pipes and archives as input, and the errors for files that no input reads."""

import bz2
import gzip
import io
import json
import lzma
import os
import shutil
import sqlite3
import tarfile
import zipfile

import ascend_model
import harness
import job_files
import toy
from job_files import RANKS

SCHEDULER_TEXT = "".join(
    f"  a-{tid} [000] d..2 1.{index:06}: sched_switch: prev_comm=a prev_pid={tid} prev_prio=120 "
    f"prev_state=R ==> next_comm=a next_pid={21 - tid} next_prio=120\n"
    for index, tid in enumerate([10, 11] * 10)
)


def tar_bytes(*members):
    """Each member is a name with its bytes, or with the fields of its header."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, dict):
                for key, value in content.items():
                    setattr(info, key, value)
                content = b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


class Case(job_files.TestCase):
    def tables(self, *paths, **options):
        """What was read, but for the paths."""
        sql = "SELECT format, rank, intervals, sum_ns, dropped FROM sources"
        return self.moeflow("query", *paths, "--sql", sql, **options).stdout

    def pack(self, name, kind, folder="job"):
        return os.path.basename(shutil.make_archive(str(self.dir / name), kind, self.dir, folder))


class Pipes(Case):
    def test_every_single_file_format_is_read_from_a_pipe(self):
        profile = ascend_model.sample()
        profile.write_timeline(self.dir / "timeline")
        profile.write_unified(self.dir / "database")
        self.write("trace", job_files.gpu_trace(1))
        self.write("table", job_files.kernel_csv(1))
        self.write("scheduler", SCHEDULER_TEXT)
        for name in ("timeline", "database", "trace", "table", "scheduler"):
            content, expected = (self.dir / name).read_bytes(), self.tables(name)
            for pack in (bytes, gzip.compress, lzma.compress):
                with self.subTest(name, pack=pack):
                    self.assertEqual(self.tables("-", stdin=pack(content)), expected)

    def test_pipes_keep_their_names_and_are_not_suggested_again(self):
        self.gpu_job()
        words = " ".join(f"<(cat job/rank{rank}.json)" for rank in RANKS[1:])
        self.run_program("bash", "-c", f"{harness.MOEFLOW} analyze - {words} <job/rank0.json")
        self.assertEqual(self.ranks_read(), RANKS)
        self.assertRegex(" ".join(self.paths_read()), r"^-( /dev/fd/\d+){3}$")
        self.assertIn(" standard input:", self.moeflow("analyze", "-", stdin="[]", expect=1).stderr)

    def test_merge_reads_a_pipe(self):
        trace = self.write("t.json", job_files.gpu_trace(1))
        self.moeflow("merge", "-", "-o", "m.json", stdin=trace.read_bytes())
        merged = json.loads((self.dir / "m.json").read_text())
        events = merged["traceEvents"] if isinstance(merged, dict) else merged
        self.assertEqual(sum(event["ph"] == "X" for event in events), 80)

    def test_an_endless_stream_of_nothing_is_refused(self):
        self.assertIn("seems to be a binary file", self.moeflow("analyze", "/dev/zero", expect=1).stderr)


class Archives(Case):
    def test_an_archive_reads_as_its_folder_does(self):
        self.ascend_job()
        expected = self.tables("job")
        for kind in ("gztar", "zip", "xztar", "bztar", "tar"):
            self.assertEqual(self.tables(self.pack("all", kind)), expected, kind)
        self.assertEqual(self.tables("-", stdin=(self.dir / "all.zip").read_bytes()), expected)

    def test_results_name_the_archive_and_no_temporary_folder(self):
        self.ascend_job()
        self.pack("my job", "gztar")
        (self.dir / "here").mkdir()
        self.moeflow("analyze", "../my job.tar.gz", "--output-dir", self.out, cwd=self.dir / "here")
        self.assertEqual(self.paths_read()[3], "../my job.tar.gz/job/rank3_ascend_pt")
        for name, content in toy.snapshot(self.out).items():
            self.assertNotIn(b".scratch", content, name)
        command = next(each["next_command"] for each in self.findings() if each["next_command"])
        self.run_program("bash", "-c", f"{harness.MOEFLOW.parent}/{command}", cwd=self.dir / "here")

    def test_other_commands_and_shards_read_archives(self):
        self.gpu_job()
        archive = self.pack("all", "zip")
        self.moeflow("merge", archive, "-o", "m.json")
        self.assertNotIn(".scratch", (self.dir / "m.json").read_text())
        self.moeflow("diff", archive, "job")
        self.moeflow("ranks", archive, "--output-dir", "whole")
        for index in range(2):
            self.moeflow("ranks", archive, "--shard", f"{index}/2", "--output-dir", "parts")
        self.moeflow("reduce", "parts")
        whole, parts = (toy.snapshot(self.dir / name, ["run.json", "partials"]) for name in ("whole", "parts"))
        self.assertEqual([name for name in whole if parts.get(name) != whole[name]], [])

    def test_comm_puts_the_files_of_an_archive_in_the_output_folder(self):
        ascend_model.sample().write_prof(self.dir / "PROF_1", "timeline")
        archive = self.pack("prof", "gztar", "PROF_1")
        self.assertIn("--output-dir", self.moeflow("comm", archive, expect=1).stderr)
        self.moeflow("comm", archive, "--output-dir", "output")
        self.assertTrue((self.out / "by-source/0-PROF_1/communication.json").exists())

    def test_a_compressed_trace_is_found_in_a_folder(self):
        self.write("job/host.trace.xz", lzma.compress(SCHEDULER_TEXT.encode()))
        self.write("job/log.bz2", bz2.compress(b"no profile"))
        self.moeflow("analyze", "job")
        self.assertEqual(self.paths_read(), ["job/host.trace.xz"])
        self.moeflow("host", "job/host.trace.xz")

    def test_archives_in_a_folder_neither_repeat_nor_lose_a_rank(self):
        folders = self.ascend_job()
        for folder in folders:
            shutil.make_archive(str(self.dir / "packed" / folder.name), "gztar", folder)
        expected = self.tables("job")
        self.assertEqual(self.tables("packed"), expected)
        self.assertEqual(self.tables(self.pack("nested", "zip", "packed")), expected)
        shutil.rmtree(folders[3])
        shutil.copytree(self.dir / "packed", self.dir / "job", dirs_exist_ok=True)
        shutil.copy(self.dir / "nested.zip", self.dir / "job/backup.zip")
        self.assertIn("job/backup.zip is not opened", self.moeflow("ranks", "job").stderr)
        self.assertEqual(self.ranks_read(), RANKS)

    def test_a_damaged_archive_is_a_failed_source(self):
        traces = self.gpu_job()
        whole = tar_bytes(("rank3.json", traces[3].read_bytes()))
        for name, content in (("cut.tgz", gzip.compress(whole)[:-200]), ("cut.tar", whole[:2000]), ("bad.zip", b"PK\3\4")):
            self.write(name, content)
            done = self.moeflow("ranks", *traces[:3], name, expect=3)
            self.assertIn(f"cannot unpack the archive {name}", done.stderr)

    def test_nothing_is_written_outside_the_temporary_folder(self):
        trace = job_files.gpu_trace(0).encode()
        outside = self.dir / "outside"
        outside.mkdir()
        self.write("up.tar", tar_bytes(("../../../../outside/t.json", trace)))
        self.assertIn("leads out of the archive", self.moeflow("analyze", "up.tar", expect=1).stderr)
        link = {"type": tarfile.SYMTYPE, "linkname": str(outside)}
        self.write("links.tar", tar_bytes(("link", link), ("link/a.json", trace), (f"{outside}/b.json", trace)))
        self.assertIn("1 link(s) or special file(s)", self.moeflow("analyze", "links.tar").stderr)
        self.assertEqual((len(self.paths_read()), os.listdir(outside)), (2, []))

    def test_the_limits_are_stated(self):
        with zipfile.ZipFile(self.dir / "large.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("zeros", "w") as file:
                for _ in range(257):
                    file.write(bytes(1 << 20))
        folder = tarfile.TarInfo("same")
        folder.type = tarfile.DIRTYPE
        self.write("many.tgz", gzip.compress(folder.tobuf() * 100001, 1))
        deep = job_files.gpu_trace(0).encode()
        for _ in range(4):
            deep = tar_bytes(("inner.tar", deep))
        self.write("deep.tar", deep)
        for name, limit in (("large.zip", "200 times"), ("many.tgz", "100000 files"), ("deep.tar", "3 archives")):
            self.assertIn(f"limit of {limit}", self.moeflow("analyze", name, expect=1).stderr)

    def test_an_archive_without_a_profile_says_so(self):
        self.write("notes.tar", tar_bytes(("a.txt", b"a"), ("b.txt", b"b")))
        done = self.moeflow("analyze", "notes.tar", expect=1)
        self.assertIn("nothing to analyze in the archive notes.tar", done.stderr)


class UnreadFiles(Case):
    def test_the_error_says_what_the_file_seems_to_be_and_what_to_do(self):
        database = sqlite3.connect(self.dir / "other.db")
        database.execute("CREATE TABLE other (x)")
        database.close()
        memory = "Name,Size(KB),Allocation Time(us),Release Time(us),Duration(us)\nmm,1,2,3,1\n"
        for name, content, *said in (
            ("a b.nsys-rep", b"NVIDIA Tegra Profiler Report 2025\0", "nsys export --type sqlite 'a b.nsys-rep'"),
            ("renamed", b"NVIDIA Tegra Profiler Report 2025\0", "Nsight Systems"),
            ("k.ncu-rep", b"NVR\0\0\0", "ncu --import k.ncu-rep"),
            ("t.pftrace", b"\n\x06\x08\x01\x10\0", "Perfetto", "not supported"),
            ("host.pb", b"\n\x20\x08\0\x12\x09/host:CPU", "XPlane", "not supported"),
            ("operator_memory.csv", memory, "memory", "not supported"),
            ("other.csv", "a,b,c\n1,2,3\n", "a CSV table"),
            ("other.db", None, "an SQLite database"),
        ):
            with self.subTest(name):
                if content:
                    self.write(name, content)
                error = self.moeflow("analyze", name, expect=1).stderr
                self.assertNotIn("JSON array", error)
                for part in said:
                    self.assertIn(part, error)

    def test_every_command_says_it(self):
        self.write("r.nsys-rep", b"NVIDIA Tegra Profiler Report 2025\0")
        for words in (["ranks"], ["kernels"], ["comm"], ["merge"], ["diff", "r.nsys-rep"]):
            self.assertIn("nsys export", self.moeflow(*words, "r.nsys-rep", expect=1).stderr, words)
