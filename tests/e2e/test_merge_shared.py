"""`moeflow merge` on captured traces."""

import collections
import gzip
import json

import harness


@harness.needs_shared_data
class Captured(harness.TestCase):
    def merge(self, folder, *flags):
        self.moeflow("merge", "-i", harness.SHARED_DATA / folder, *flags)
        events = self.read_json(self.dir / "merged.json")
        names = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
        return events, names

    def test_two_ascend_ranks(self):
        events, names = self.merge("cluster/dp2-text", "--type", "pytorch")
        phases = collections.Counter(e["ph"] for e in events)
        self.assertEqual(phases, {"X": 9627, "C": 8952, "s": 1212, "f": 1222, "M": 160})
        self.assertEqual(len(names), 24)
        starts = {(e["cat"], e["name"], e["id"]) for e in events if e["ph"] == "s"}
        self.assertEqual(len(starts), 1212)
        ranks_of_flow = collections.defaultdict(set)
        for event in events:
            if event["ph"] in "sf":
                ranks_of_flow[event["id"]].add(names[event["pid"]][-1])
        self.assertEqual({len(ranks) for ranks in ranks_of_flow.values()}, {1})

    def test_items(self):
        events, names = self.merge("cluster/dp2-text", "--items", "CANN,Ascend Hardware")
        self.assertEqual(len(names), 4)
        self.assertEqual(sum(e["ph"] == "X" for e in events), 3343)
        self.assertFalse([e for e in events if e.get("cat") == "async_npu"])

    def test_alignment_undoes_a_skew(self):
        self.merge("cluster/dp2-text", "--rank", "0")
        (self.dir / "merged.json").rename(self.dir / "a.json")
        self.merge("cluster/dp2-text", "--rank", "1", "--offsets", "1=37ms")
        done = self.moeflow("merge", "a.json", "merged.json", "--align", "-o", "aligned")
        self.assertRegex(done.stdout, r"Rank 1 is shifted by -3(6\.9\d|7\.0\d) ms")

    def test_kineto_ranks_keep_every_event(self):
        events, _ = self.merge("chrome/two-ranks")
        expected = []
        for path in sorted((harness.SHARED_DATA / "chrome/two-ranks").iterdir()):
            expected += json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]

        def untouched(some):
            return [{**e, "pid": 0, "id": 0} for e in some if e["ph"] != "M"]

        self.assertTrue(untouched(events) == untouched(expected))
