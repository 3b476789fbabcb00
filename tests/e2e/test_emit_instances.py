"""phase_instances.csv, from real traces through the shipped mappers."""

import random

import harness
from harness import span

HEADER = (
    "phase,category,name,normalized_name,ts_start,ts_end,dur,pid,tid,rank_id,core_type,"
    "core_group,core_kind,core_id,extra_id,event_id,cat,ph"
)
PHASE_MAP = 'phases: {load: ["^load"]}\nphase_categories: {load: communication}\n'


class Instances(harness.TestCase):
    def emit(self, *traces, mappers=("core-group",), emitter="csv", jobs=4):
        self.write("map.yaml", PHASE_MAP)
        paths = [self.write_trace(f"{i}.json", events).name for i, events in enumerate(traces)]
        pipeline = {
            "input": {"use": "chrome", "path": paths},
            "mappers": [{"use": "phase-map", "profile": "map.yaml"}, *mappers],
            "emitters": [emitter],
        }
        self.moeflow("run", self.write_json("pipeline.yaml", pipeline), "--jobs", jobs)

    def test_columns_of_a_mapped_interval(self):
        args = {"rank_id": 4, "extra_id": 513, "event_id": "e,1", "core_type": 1, "core_id": 3}
        load = span('load "a" [extra:1] #2', 1.5, 0.02, tid="type1_core003", cat="t", args=args)
        self.emit([load, span("unmapped", 0, 1)])
        self.assertEqual(
            (self.out / "phase_instances.csv").read_bytes().decode(),
            f'{HEADER}\r\nload,communication,"load ""a"" [extra:1] #2","load ""a""",1.5,1.52,0.02,'
            '0,type1_core003,4,1,vector_recv,vector,3,513,"e,1",t,X\r\n',
        )

    def test_order_holds_across_chunks_and_threads(self):
        rng = random.Random(1)
        events = [
            span(
                f"load{rng.randrange(3)}" + "k" * 700,
                ts=rng.randrange(40),
                dur=rng.randrange(1, 4),
                pid=rng.choice([2, 10]),
                tid=rng.choice([9, 11]),
                args={"extra_id": i},
            )
            for i in range(12000)
        ]
        self.emit(events, mappers=())
        events.sort(key=lambda e: (str(e["pid"]), str(e["tid"]), e["ts"], e["dur"], e["name"]))
        rows = self.read_csv("phase_instances.csv")
        self.assertEqual(len(rows), len(events))
        for row, event in zip(rows, events):
            self.assertEqual(int(row["extra_id"]), event["args"]["extra_id"])
        self.assertEqual(rows[0]["core_group"], "unknown")

    def test_sources_are_joined_in_order(self):
        self.emit([span("load b", 0, 1)], [span("load a", 0, 1)])
        self.assertEqual(self.read_header("phase_instances.csv"), ["source", *HEADER.split(",")])
        rows = self.read_csv("phase_instances.csv")
        self.assertEqual(
            [(row["source"], row["name"]) for row in rows], [("0", "load b"), ("1", "load a")]
        )

    def test_can_be_turned_off(self):
        self.emit([span("load", 0, 1)], emitter={"use": "csv", "instances": False})
        self.assertFalse((self.out / "phase_instances.csv").exists())
        self.assertTrue((self.out / "sources.csv").exists())
