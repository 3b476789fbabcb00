"""Settings, clocks, retransmissions and unaligned copies, in modelled Ascend profiles."""

import json

import ascend_model as model
import harness

PIPELINE = "extends: analyze\n"
SECOND_NS = 10**9


class Case(harness.TestCase):
    def check(self, *paths, rule, emitters="emitters: [csv, json]\n"):
        self.moeflow("run", self.write("pipeline.yaml", PIPELINE + emitters), *paths)
        return self.findings(rule)


class Settings(Case):
    ENVIRONMENT = {
        "ASCEND_LAUNCH_BLOCKING": "1",
        "ASCEND_GLOBAL_LOG_LEVEL": "3",
        "ACLNN_CACHE_LIMIT": "100",
        "HCCL_RDMA_TC": "132",
        "HCCL_RDMA_SL": "",
        "HCCL_ALGO": "<hunter2>",
        "HF_TOKEN": "hunter2",
    }

    def test_only_harmful_ones_are_kept_from_either_form(self):
        text = model.sample().write_torch(self.dir / "a_ascend_pt", "timeline")
        model.write_json(text / "profiler_metadata.json", {"ENV_VARIABLES": self.ENVIRONMENT})
        database = model.sample().write_unified(self.dir / "msprof_1.db")
        model.write_database(
            database,
            {"META_DATA": ("name, value", [("ENV_VARIABLES", json.dumps(self.ENVIRONMENT))])},
        )
        for path in (text, database):
            found = self.check(path, rule="ascend.setting", emitters="")
            self.assertEqual(
                [(each["severity"], each["title"].split()[0]) for each in found],
                [
                    ("medium", "ASCEND_LAUNCH_BLOCKING=1"),
                    ("low", "ACLNN_CACHE_LIMIT=100"),
                    ("low", "HCCL_ALGO=..."),
                ],
            )
            for file in self.out.rglob("*.*"):
                self.assertNotIn(b"hunter2", file.read_bytes(), file.name)


class Clocks(Case):
    """Two kernels run from 1 to 2 ms and from 3 to 4 ms."""

    def profile(self, samples, form="timeline", rank=0, padding=0):
        kernels = [
            model.Kernel("aclnnMatmul", "MatMulV3", start, 10**6) for start in (10**6, 3 * 10**6)
        ]
        profile = model.Profile([], kernels, rank=rank, device=rank)
        folder = profile.write_prof(self.dir / f"PROF_{form}_{rank}_{padding}", form)
        samples = [(model.EPOCH_NS + int(ms * 10**6), mhz) for ms, mhz in samples]
        if form == "database":
            rows = [(rank, time, mhz) for time, mhz in samples]
            model.write_database(
                next(folder.glob("*.db")), {"AICORE_FREQ": ("deviceId, timestampNs, freq", rows)}
            )
            return folder
        counters = [
            {
                "args": {"MHz": mhz},
                "name": "AI Core Freq",
                "ts": model.microseconds(time),
                "pid": 448 + rank,
                "ph": "C",
            }
            for time, mhz in samples
        ]
        text = "[" + " " * padding + json.dumps(counters + profile.events())[1:]
        next(folder.glob("mindstudio*/*.json")).write_text(text)
        return folder

    def test_a_drop_is_weighed_by_the_kernels_under_it(self):
        for form in ("timeline", "database"):
            (found,) = self.check(
                self.profile([(0, 1800), (3.5, 900)], form), rule="ascend.low_clock"
            )
            self.assertIn("1575 MHz instead of 1800", found["title"])
            self.assertEqual(found["impact_us"], 250)
            ledger = {row["cause"]: row["time_ns"] for row in self.read_csv("time_ledger.csv")}
            self.assertEqual(ledger["low_clock"], "250000")

    def test_a_sample_may_lie_anywhere_in_a_large_file(self):
        for padding in range(256 * 1024 - 680, 256 * 1024, 170):
            self.check(self.profile([(0, 1800), (3.5, 900)], padding=padding), rule="")
            self.assertEqual(self.read_csv("ascend_clocks.csv")[0]["mean_mhz"], "1575.0")

    def test_an_idle_chip_may_rest(self):
        self.assertEqual(
            self.check(self.profile([(0, 1800), (2.1, 800), (2.9, 1800)]), rule="ascend."), []
        )

    def test_a_steady_low_clock_takes_a_peer_or_the_rating(self):
        slow = self.profile([(0, 1200)], rank=1)
        self.assertEqual(self.check(slow, rule="ascend."), [])
        (found,) = self.check(slow, self.profile([(0, 1800)]), rule="ascend.")
        self.assertEqual(found["subject"]["ranks"], [1])
        model.write_json(
            slow / "device_1" / "info.json.1",
            {"rank_id": 1, "DeviceInfo": [{"aic_frequency": "1650"}]},
        )
        self.assertIn("1200 MHz instead of 1650", self.check(slow, rule="ascend.")[0]["title"])


class Transfers(Case):
    def rank(self, rank, tasks):
        op = model.op("allReduce", 0, 100_000, {0: tasks}, src=rank)
        return model.Profile([op], rank=rank, device=rank).write_prof(
            self.dir / f"PROF_{rank}", "timeline"
        )

    def sender(self, size):
        return self.rank(
            0,
            [model.payload(size, 1), *model.handshake(1, 4.3 * SECOND_NS), *model.handshake(1, 10)],
        )

    def test_a_stall_that_all_ranks_sit_through_is_a_retransmission(self):
        paths = self.sender(100_000), self.rank(1, [model.wait(4.3 * SECOND_NS)])
        (found,) = self.check(*paths, rule="ascend.retransmission")
        self.assertEqual((found["severity"], found["subject"]), ("high", {"rank": 0}))
        self.assertAlmostEqual(found["impact_us"], 4.3e6, delta=10)
        (alone,) = self.check(paths[0], rule="ascend.retransmission")
        self.assertEqual(alone["confidence"], "low")

    def test_a_late_peer_is_none(self):
        self.assertEqual(
            self.check(self.sender(100_000), self.rank(1, [model.wait(9000)]), rule="ascend."), []
        )

    def test_a_huge_transfer_is_none(self):
        self.assertEqual(self.check(self.sender(50 * 10**9), rule="ascend."), [])

    def test_unaligned_copies_count_when_they_are_slower(self):
        aligned = model.copy(1 << 20, 50_000, 1)
        (found,) = self.check(
            self.rank(0, [aligned, model.copy((1 << 20) + 4, 200_000, 1)]), rule="ascend."
        )
        self.assertIn("use HCCS at 25% of", found["title"])
        self.assertAlmostEqual(found["impact_us"], 150, delta=0.01)
        self.assertEqual(
            self.check(
                self.rank(1, [aligned, model.copy((1 << 20) + 4, 51_000, 0)]), rule="ascend."
            ),
            [],
        )
