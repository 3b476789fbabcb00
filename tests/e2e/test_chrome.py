"""The chrome input: containers, compression, damage, errors and limits."""

import gzip
import json
import os
import struct
import threading

import harness
from chrome_case import ChromeCase
from harness import span

FIRST = b'{"ph":"X","name":"first","pid":1,"tid":1,"ts":10,"dur":5}'
LAST = b'{"ph":"X","name":"last","pid":1,"tid":2,"ts":12,"dur":7.5}'
CLEAN = b'{"traceEvents":[' + FIRST + b",\n" + LAST + b"]}"
CLEAN_SOURCE = {
    "source": 0,
    "rank": None,
    "intervals": 2,
    "tracks": 2,
    "sum_ns": 12_500,
    "first_start_ns": 10_000,
    "last_end_ns": 19_500,
    "union_ns": 9_500,
    "dropped": 0,
}


def zstd_frame(data):
    """A frame of stored blocks, which needs no compressor."""
    blocks = [data[at : at + 1000] for at in range(0, len(data), 1000)]
    frame = b"\x28\xb5\x2f\xfd\x00\x00"
    for number, block in enumerate(blocks, 1):
        frame += struct.pack("<I", len(block) << 3 | (number == len(blocks)))[:3] + block
    return frame


def many_events(count):
    return json.dumps([span(f"op{i % 7}", ts=i * 3, dur=2) for i in range(count)]).encode()


class Forms(ChromeCase):
    def test_variants_read_like_the_clean_file(self):
        variants = {
            "clean": CLEAN,
            "array": b"[" + FIRST + b"," + LAST + b"]",
            "open array": b"[" + FIRST + b"," + LAST,
            "open array with a comma": b"[" + FIRST + b"," + LAST + b",\n",
            "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
            "indented with CRLF": json.dumps(json.loads(CLEAN), indent=8).replace("\n", "\r\n"),
            "last commas": CLEAN.replace(b"5}", b"5,}").replace(b"]}", b",{},],}"),
            "times as text": CLEAN.replace(b":10,", b':"1e1",').replace(b"7.5", b'"7.4995"'),
            "other keys": b'{"a":{"traceEvents":[1]},"b":"' + b"x" * 600_000 + b'",' + CLEAN[1:],
            "zeros after the text": CLEAN + b"\0" * 100,
            "gzip": gzip.compress(CLEAN),
            "gzip members": b"".join(gzip.compress(p) for p in (CLEAN[:30], b"", CLEAN[30:])),
            "padded gzip": gzip.compress(CLEAN) + b"\0" * 512,
            "zstd frames": zstd_frame(CLEAN[:30]) + zstd_frame(CLEAN[30:]),
        }
        for name, content in variants.items():
            with self.subTest(name):
                done = self.run_input(self.write("trace", content))
                self.assertEqual(self.source(), CLEAN_SOURCE)
                self.assertNotIn("warning", done.stderr)
                self.assertEqual(self.findings(), [])

    def test_standard_input(self):
        for content in (CLEAN, gzip.compress(CLEAN), zstd_frame(CLEAN)):
            self.run_input("-", stdin=content, use="auto")
            self.assertEqual(self.source(), CLEAN_SOURCE)

    def test_named_pipe_is_not_used_up_by_probes(self):
        pipe = self.dir / "pipe"
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_bytes, args=[CLEAN], daemon=True).start()
        self.run_input(pipe, use="auto", timeout_s=30)
        self.assertEqual(self.source(), CLEAN_SOURCE)

    def test_folder_walk_takes_only_traces(self):
        self.write("run/a.json", CLEAN)
        self.write("run/b.dat", gzip.compress(b"[" + FIRST + b"]"))
        self.write_json("run/expected.json", {"a.json": {"traceEvents": 2, "ph": "X"}})
        self.write_json("run/notes.json", [{"rule": "x", "subject": {"ph": "X"}}])
        self.write("run/log.txt", "[INFO] done")
        self.run_input("run", use="auto")
        paths = [os.path.basename(row["path"]) for row in self.read_csv("sources.csv")]
        self.assertEqual(paths, ["a.json", "b.dat"])

    def test_rank_may_follow_the_events(self):
        info = {"pg_config": [{"ranks": list(range(9000))}], "rank": 5}
        self.run_input(self.write_trace("t.json", [span("a", 0, 1)], distributedInfo=info))
        self.assertEqual(self.source()["rank"], 5)

    def test_modelled_trace_gives_the_totals_of_its_model(self):
        done = self.run_program(harness.MODEL_KINETO, "--output", "t.json", "--intervals", 10_000)
        truth = json.loads(done.stdout)
        for jobs in (1, 5):
            self.run_input("t.json", "--jobs", jobs)
            for key in ("intervals", "sum_ns"):
                self.assertEqual(self.source()[key], truth[key])


class Damage(ChromeCase):
    def check_damage(self, content, rule, kind, offset_bytes=None, count=1):
        done = self.run_input(self.write("t.json", content))
        (warning,) = [line for line in done.stderr.splitlines() if line.startswith("warning:")]
        self.assertIn("t.json", warning)
        self.assertIn(f"({kind}: {count}, first at byte ", warning)
        if offset_bytes is not None:
            self.assertIn(f"byte {offset_bytes})", warning)
        (finding,) = self.findings()
        self.assertEqual((finding["rule"], finding["subject"]["kind"]), (rule, kind))
        return finding

    def check_event(self, event, rule, kind, intervals, dropped):
        with self.subTest(event):
            content = CLEAN.replace(b",\n", b",\n" + event + b",\n")
            self.check_damage(content, rule, kind, content.index(b"\n") + 1)
            source = self.source()
            self.assertEqual((source["intervals"], source["dropped"]), (intervals, dropped))

    def test_repaired_events_are_kept(self):
        cases = [
            ("bad_unicode", b'"a\xff"'),
            ("bad_unicode", rb'"a\ud800"'),
            ("control_byte", b'"a\n\x01"'),
            ("bad_escape", rb'"C:\users\me"'),
            ("unescaped_quote", b'"say "hi", twice"'),
            ("non_finite", b'"a","args":{"x":[-inf,NaN]}'),
        ]
        for kind, name in cases:
            event = b'{"ph":"X","name":' + name + b', "pid":1,"ts":1,"dur":1}'
            self.check_event(event, "data.repaired", kind, intervals=3, dropped=0)

    def test_unusable_events_are_dropped(self):
        cases = [
            ("syntax_error", b'{"ph":"X","ts":1 "dur":1,"args":{"a":[{"b":1},{"c":2}],"d":1}}'),
            ("syntax_error", b'{"ph":"X","ts":1,"dur":1,"name":"last key"x}'),
            ("syntax_error", b'{"ph":"X","ts":1,"dur":1,"name":"no end}'),
            ("syntax_error", b'{"ph":"X","ts":?,"stack":[{}]}'),
            ("syntax_error", b"17"),
            ("missing_phase", b'{"ts":1,"dur":1}'),
            ("bad_timestamp", b'{"ph":"i"}'),
            ("bad_timestamp", b'{"ph":"X","ts":1e16,"dur":1}'),
            ("bad_timestamp", b'{"ph":"X","ts":"soon","dur":1}'),
            ("bad_duration", b'{"ph":"X","ts":1}'),
            ("bad_duration", b'{"ph":"X","ts":1,"dur":-5}'),
            ("bad_duration", b'{"ph":"X","ts":9e15,"dur":9e15}'),
            ("lost_clock", b'{"ph":"X","cat":"kernel","ts":0,"dur":0}'),
        ]
        for kind, event in cases:
            self.check_event(event, "data.dropped", kind, intervals=2, dropped=1)

    def test_events_without_a_partner_are_dropped(self):
        for kind, phase in (("unclosed_begin", "B"), ("unmatched_end", "E"), ("unpaired_async", "b")):
            event = json.dumps({"ph": phase, "name": "a", "id": 1, "ts": 1}).encode()
            self.check_event(event, "data.unpaired", kind, intervals=2, dropped=1)

    def test_bad_last_event_does_not_cost_the_keys_after_it(self):
        content = CLEAN.replace(b"]}", b',{"ph":?}],"distributedInfo":{"rank":3}}')
        self.check_damage(content, "data.dropped", "syntax_error")
        self.assertEqual(self.source(), {**CLEAN_SOURCE, "rank": 3, "dropped": 1})

    def test_cut_text_keeps_whole_events(self):
        self.check_damage(CLEAN[:-4], "data.truncated", "truncated", CLEAN.index(LAST))
        self.assertEqual((self.source()["intervals"], self.source()["dropped"]), (1, 1))
        self.check_damage(CLEAN[:-1], "data.truncated", "truncated")
        self.assertEqual(self.source(), CLEAN_SOURCE)

    def test_cut_compressed_data_keeps_whole_events(self):
        for packed in (gzip.compress(many_events(9000)), zstd_frame(many_events(9000))):
            self.check_damage(packed[: len(packed) // 2], "data.truncated", "truncated")
            self.assertTrue(3000 < self.source()["intervals"] < 6000)

    def test_wrong_checksum(self):
        packed = bytearray(gzip.compress(CLEAN))
        packed[-6] ^= 1
        self.check_damage(bytes(packed), "data.truncated", "corrupt_stream")

    def test_second_document(self):
        self.check_damage(CLEAN + CLEAN, "data.truncated", "trailing_text", len(CLEAN))

    def test_severity_follows_the_share_that_is_lost(self):
        for count, severity in ((2, "low"), (20, "medium")):
            content = many_events(100)[:-1] + b',{"ph":"X","ts":1}' * count + b"]"
            finding = self.check_damage(content, "data.dropped", "bad_duration", count=count)
            self.assertEqual(finding["severity"], severity)


class Errors(ChromeCase):
    def check_error(self, content, *phrases):
        with self.subTest(phrases):
            done = self.run_input(self.write("t.json", content), use="auto", expect=1)
            for phrase in (*phrases, "hint:"):
                self.assertIn(phrase, done.stderr)

    def test_files_that_are_no_trace(self):
        self.check_error("", "t.json:1", "empty")
        self.check_error("\n\nhello", "t.json:3", "not a JSON")
        self.check_error("[INFO] started", "t.json:1", "not valid JSON")
        self.check_error("[2024-01-01] started", "t.json:1", "not valid JSON")
        self.check_error('{"a": 1,\n "b" 2}', "t.json:2", "not valid JSON")
        self.check_error('{"nodes": []}', "t.json:1", "traceEvents")
        self.check_error('{"traceEvents": 5}', "t.json:1", "traceEvents")
        self.check_error(CLEAN.decode().encode("utf-16"), "UTF-16")
        self.check_error(gzip.compress(CLEAN)[:12], "cut or corrupt")

    def test_traces_with_nothing_to_analyze(self):
        self.check_error("[]", "nothing to analyze", "no events")
        self.check_error('[{"ph":"M","name":"process_name"}]', "nothing to analyze", "before the device")
        self.check_error('[{"ph":"i","ts":1}]', "nothing to analyze", "no complete interval")

    def test_limits(self):
        self.check_error('[{"args":' + "[" * 100_000, "limit of 256 levels")
        self.check_error('{"a":' * 100_000, "limit of 256 levels")
        huge = gzip.compress(b"x" * 2**20) * 65
        self.check_error(gzip.compress(b'[{"name":"') + huge, "limit of 64 MiB")

    def test_limits_on_what_a_trace_makes_us_keep(self):
        def trace(count, fields):
            return "[" + "".join(f'{{"ph":"X","ts":0,"dur":0,{fields % i}}},' for i in range(count))

        self.check_error(trace(500_001, '"name":"%x"'), "limit of 500000 distinct names")
        self.check_error(trace(500_001, '"tid":%d'), "limit of 500000 tracks")
        self.check_error(trace(1, '"name":"%d' + "x" * 2**20 + '"'), "limit of 1 MiB")
        tail = gzip.compress(b"x" * 10**6 + b'"},')
        heads = (gzip.compress(b'{"ph":"X","ts":0,"dur":0,"name":"%d' % i) for i in range(135))
        self.check_error(gzip.compress(b"[") + tail.join(heads) + tail, "limit of 128 MiB")
        begins = gzip.compress(b'{"ph":"B","ts":1},' * 100_001) * 40
        self.check_error(gzip.compress(b"[") + begins, "limit of 4000000 open begin events")

    def test_limit_on_the_decompressed_size(self):
        padding = gzip.compress(b"x" * 2**20) * 300
        start = gzip.compress(b'{"traceEvents":[' + FIRST + b'],"note":"')
        self.check_error(start + padding, "limit of 200 times its size", "unpack it first")

    def test_embedded_ftrace_text_is_mentioned(self):
        for text in ("", "# tracer: nop\n"):
            trace = self.write_trace("t.json", [harness.span("a", 0, 1)], systemTraceEvents=text)
            self.assertEqual("moeflow host" in self.run_input(trace).stderr, bool(text))


class Scale(ChromeCase):
    """Sizes at which a quadratic step would run into the time-out."""

    def test_many_distinct_names(self):
        events = ",".join(f'{{"ph":"X","name":"n{i}","ts":{-i},"dur":1}}' for i in range(200_000))
        self.run_input(self.write("t.json", f"[{events}]"), timeout_s=60)
        self.assertEqual(self.source()["union_ns"], 200_000_000)

    def test_many_unmatched_begins_and_ends(self):
        begins = "".join(f',{{"ph":"B","name":"b{i}","ts":{i}}}' for i in range(75_000))
        ends = "".join(f',{{"ph":"E","name":"e{i}","ts":1e6}}' for i in range(75_000))
        self.run_input(self.write("t.json", f"[{FIRST.decode()}{begins}{ends}]"), timeout_s=60)
        self.assertEqual(self.source()["dropped"], 150_000)
