"""`moeflow experts`: the written placements are weighed again here, from the files alone."""

import gzip
import itertools
import json
import random
import zipfile

import device_case
import expert_case as case
import harness

# One layer whose best split over two ranks is known: {8, 1, 1} and {4, 3, 3}.
SMALL = [[8, 4, 3, 3, 1, 1]]


class ExpertsCase(harness.TestCase):
    def load(self, name, rows):
        return self.write_json(name, {"logical_count": rows})

    def present(self, rows, name="present.json"):
        return self.write_json(name, {"physical_to_logical_map": rows})

    def experts(self, *arguments, **options):
        """Without the images, which take most of the time."""
        pipeline = self.write("plain.yaml", "extends: experts\nemitters: [csv, json, markdown]\n")
        return self.moeflow("run", pipeline, *arguments, **options)

    def placement(self, ranks, experts, slots):
        """The written plan, which must obey both engines."""
        document = self.read_json("placement.json")
        self.assertEqual(list(document), ["physical_to_logical_map"])
        for row in document["physical_to_logical_map"]:
            self.assertEqual((len(row), set(row)), (slots, set(range(experts))))
            for held in case.by_rank(row, ranks):
                self.assertEqual(len(set(held)), len(held))
        return document["physical_to_logical_map"]

    def figures(self, column, table="expert_loads.csv"):
        return [float(row[column]) for row in self.read_csv(table)]

    def moves(self, before, after, ranks):
        """Also checks that an expert which stays on its rank keeps its slot."""
        count = 0
        for old_row, new_row in zip(before, after):
            for old, new in zip(case.by_rank(old_row, ranks), case.by_rank(new_row, ranks)):
                count += len(set(new) - set(old))
                for expert in set(new) & set(old):
                    if old.index(expert) < len(new):
                        self.assertEqual(new.index(expert), old.index(expert))
        return count

    def rank_files(self, folder, rows, ranks, phase="decode", only=None):
        for rank in only or range(ranks):
            lines = [",".join(map(str, case.by_rank(row, ranks)[rank])) for row in rows]
            self.write(f"{folder}/{phase}_{rank}.csv", "\n".join(lines) + "\n")


class Plans(ExpertsCase):
    def test_a_worked_example(self):
        self.moeflow("experts", self.load("a.json", [[0] * 6] + SMALL), "--ranks", 2, "--slots", 6)
        plan = self.placement(2, 6, 6)
        self.assertEqual(case.rank_tokens(SMALL[0], plan[1], 2), [10, 10])
        self.assertEqual(self.read_json("expert_map.json"), case.deployment(plan[1:], 2))
        (row,) = self.read_csv("expert_balance.csv")
        self.assertEqual(
            [row[key] for key in ("layer", "imbalance", "new_imbalance", "expert_imbalance")],
            ["1", "1.5", "1.0", "2.4"],
        )
        (hot,) = self.read_csv("hot_experts.csv")
        self.assertEqual((hot["layer"], hot["expert"], hot["times_mean"]), ("1", "0", "2.4"))
        first = self.findings()[0]
        self.assertEqual((first["rule"], first["severity"]), ("experts.imbalance", "high"))
        self.assertIn("--init-expert-location output/placement.json", first["advice"])
        self.assertIn("flatters", self.read_text("report.md"))
        self.assertIn("Tokens Of Each Expert", self.read_text("report.html"))

    def test_beats_the_greedy_plan_on_mild_and_on_very_uneven_loads(self):
        for sigma, (ranks, slots) in itertools.product(
            (0.8, 1.05), ((8, 256), (32, 288), (144, 288))
        ):
            with self.subTest(sigma=sigma, ranks=ranks):
                load = case.redrawn(case.modelled_load(1, layers=8, sigma=sigma), 2)
                self.experts(self.load("a.json", load), "--ranks", ranks, "--slots", slots)
                ours = case.imbalance(load, self.placement(ranks, 256, slots), ranks)
                greedy = [case.greedy_plan(row, ranks, slots) for row in load]
                self.assertLess(ours, case.imbalance(load, greedy, ranks))
                self.assertAlmostEqual(self.figures("new_imbalance")[0], ours)

    def test_any_shape_gives_a_valid_plan(self):
        seeded = random.Random(3)
        for _ in range(25):
            nodes, groups = seeded.choice([(1, 1), (1, 1), (2, 2), (2, 4)])
            ranks, experts = nodes * seeded.randint(1, 5), groups * seeded.randint(1, 6)
            least = -(-experts // ranks)
            slots, old_slots = (ranks * seeded.randint(least, experts // nodes) for _ in "ab")
            load = [
                [seeded.choice([0, 1, 5, 900]) for _ in range(experts - 1)] + [7] for _ in "abc"
            ]
            before = [
                list(range(experts)) + seeded.choices(range(experts), k=old_slots - experts)
                for _ in load
            ]
            flags = ["--ranks", ranks, "--slots", slots, "--nodes", nodes, "--groups", groups]
            with self.subTest(flags=flags, load=load, before=before):
                self.experts(self.load("a.json", load), *flags)
                free = self.placement(ranks, experts, slots)
                self.experts("a.json", self.present(before), *flags)
                near = self.placement(ranks, experts, slots)
                self.assertEqual(
                    sum(self.figures("moves", "expert_balance.csv")),
                    self.moves(before, near, ranks),
                )
                self.assertLessEqual(
                    case.imbalance(load, near, ranks), case.imbalance(load, free, ranks) * 1.0031
                )
                for row in free + near:
                    homes = {
                        (expert * groups // experts, slot * nodes // slots)
                        for slot, expert in enumerate(row)
                    }
                    self.assertEqual(len(homes), groups)

    def test_nodes_get_the_best_split_of_groups(self):
        load = [[8, 8, 4, 4, 3, 3, 3, 3, 1, 1, 1, 1]]
        self.experts(self.load("a.json", load), "--ranks", 4, "--nodes", 2, "--groups", 6)
        nodes = case.by_rank(self.placement(4, 12, 12)[0], 2)
        self.assertEqual(
            sorted(sorted({expert // 2 for expert in node}) for node in nodes),
            [[0, 4, 5], [1, 2, 3]],
        )

    def test_few_experts_move_from_the_present_placement(self):
        true_load = case.modelled_load(4, layers=6)
        before = [case.greedy_plan(row, 32, 288) for row in case.redrawn(true_load, 5)]
        load = case.redrawn(true_load, 6)
        present = self.write_json("map.json", case.deployment(before, 32))
        self.experts(self.load("a.json", load), "--placement", present)
        after = self.placement(32, 256, 288)
        self.assertAlmostEqual(self.figures("imbalance")[0], case.imbalance(load, before, 32))
        self.assertLess(case.imbalance(load, after, 32), 1.004)
        self.assertLess(self.moves(before, after, 32), 0.2 * 6 * 288)

    def test_an_even_placement_is_kept(self):
        before = [[4, 0, 5, 3, 2, 1]]
        self.experts(self.load("a.json", SMALL), self.present(before), "--ranks", 2)
        self.assertEqual(self.placement(2, 6, 6), before)
        self.assertEqual({finding["severity"] for finding in self.findings()}, {"info"})
        self.assertEqual(
            self.findings("experts.placement")[0]["advice"], "Keep the present placement."
        )

    def test_the_last_load_only_tests_the_plan(self):
        true_load = case.modelled_load(7, layers=4, experts=64)
        first, second = case.redrawn(true_load, 8), case.redrawn(true_load, 9)
        self.experts(self.load("a.json", first), "--ranks", 16)
        alone = self.placement(16, 64, 64)
        self.experts("a.json", self.load("b.json", second), "--ranks", 16)
        self.assertEqual(self.placement(16, 64, 64), alone)
        self.assertEqual(
            [row["use"] for row in self.read_csv("expert_loads.csv")], ["planned", "held out"]
        )
        self.assertIn(f"to {case.imbalance(second, alone, 16):.2f}", self.findings()[0]["title"])
        self.experts("a.json", "b.json", "--ranks", 16, "--held-out", 0)
        both = self.placement(16, 64, 64)
        self.assertLess(case.imbalance(second, both, 16), case.imbalance(second, alone, 16))

    def test_an_expert_that_is_hot_in_every_layer_is_suspect(self):
        for hot_experts, expected in ([3] * 8, [3]), (range(8), []):
            load = [[30 if expert == hot else 1 for expert in range(8)] for hot in hot_experts]
            self.experts(self.load("a.json", load))
            found = self.findings("experts.constant")
            self.assertEqual([finding["subject"]["expert"] for finding in found], expected)

    def test_the_plan_does_not_depend_on_the_jobs(self):
        self.load("a.json", case.modelled_load(1, layers=8, experts=64))
        plans = []
        for jobs in (1, 4):
            self.experts("a.json", "--ranks", 36, "--jobs", jobs)
            plans.append(self.placement(36, 64, 72))
        self.assertEqual(*plans)


class Files(ExpertsCase):
    ROWS = [[8, 4, 3, 3, 1, 1], [1, 1, 1, 1, 1, 5]]
    FLAT = ROWS[0] + ROWS[1]

    def assert_reads_as_rows(self, *arguments):
        self.experts(*arguments)
        self.assertEqual(self.figures("imbalance", "expert_balance.csv"), [1.5, 1.4])
        self.assertEqual(self.figures("tokens", "expert_balance.csv"), [20, 10])

    def test_forms_of_one_load(self):
        steps = [[[tokens - 1 for tokens in row] for row in self.ROWS], [[1] * 6] * 2]
        flat_steps = [tokens for step in steps for row in step for tokens in row]
        transposed = [tokens for pair in zip(*self.ROWS) for tokens in pair]
        plain = json.dumps({"rank": 0, "logical_count": self.ROWS}, indent=1)
        for name, content in {
            "steps.json": json.dumps({"logical_count": steps}),
            "marked.json": "\ufeff" + plain.replace("\n", "\r\n"),
            "packed.json.gz": gzip.compress(plain.encode()),
            "recorder.pt": case.torch_file(flat_steps, (2, 2, 6), key="logical_count"),
            "bare.pt": case.torch_file(self.FLAT, (2, 6), "d"),
            "view.pt": case.torch_file(transposed, (2, 6), "f", strides=(1, 2)),
        }.items():
            with self.subTest(name):
                self.assert_reads_as_rows(self.write(name, content), "--ranks", 2)
        self.assert_reads_as_rows(
            self.write("slots.pt", case.torch_file(self.FLAT, (2, 2, 3), "q"))
        )

    def test_rank_files_give_their_last_whole_block_across_node_folders(self):
        blocks = [[1] * 6, [1] * 6] + self.ROWS + [[99] * 6]
        self.write_json("dump/model_gen_config.json", {"num_moe_layers": 2, "num_of_experts": 6})
        self.rank_files("dump/node0", blocks, 2, only=[0])
        self.rank_files("dump/node1", blocks, 2, only=[1])
        self.assert_reads_as_rows("dump")
        self.assertIn("last 1 row(s)", json.dumps(self.run_json()["warnings"]))

    def test_rank_files_as_spreadsheets_save_them(self):
        self.write("d/DECODE_0.CSV", '\ufeff"8";"4";"3";\r\n\r\n1.0;1e0; 1 ;\r\n')
        self.write("d/decode_1.csv", "3\t1\t1\n1\t1\t5".encode("utf-16"))
        self.assert_reads_as_rows("d")

    def test_slots_are_added_up_by_the_placement_past_the_shared_ranks(self):
        self.write_json("d/model_gen_config.json", {"num_dangling_shared_experts": 1})
        self.rank_files("d", [[500, 0, 9, 1, 3, 2]], 3)
        self.write_json("d/map.json", case.deployment([[3, 3, 0, 1, 0, 2]], 3))
        self.experts("d")
        (hot,) = self.read_csv("hot_experts.csv")
        self.assertEqual((hot["expert"], hot["tokens"], hot["copies"]), ("0", "12.0", "2"))
        self.assertAlmostEqual(self.figures("imbalance")[0], 10 / 7.5)
        self.placement(2, 3, 4)

    def test_a_plan_is_for_one_phase(self):
        self.rank_files("d", SMALL, 2)
        self.rank_files("d", [[1, 1, 1, 1, 2, 2]], 2, "prefill")
        for flags, uses in ([], ["planned", "reported"]), (
            ["--only", "prefill"], ["reported", "planned"]
        ):
            self.experts("d", *flags)
            self.assertEqual([row["use"] for row in self.read_csv("expert_loads.csv")], uses)

    def test_dense_layers_are_matched_between_the_forms(self):
        before = [[5, 4, 3, 2, 1, 0], [0, 1, 5, 3, 4, 2]]
        self.write_json("map.json", case.deployment(before, 2))
        self.experts(self.load("a.json", [[0] * 6] + self.ROWS), "map.json")
        self.assertEqual(self.figures("busiest_rank", "expert_balance.csv"), [1, 0])
        self.rank_files("d", self.ROWS, 2)
        self.experts("d", "--dense-layers", 3)
        plan = self.placement(2, 6, 6)
        self.assertEqual(
            (len(plan), case.slots_of(self.read_json("expert_map.json"))), (5, plan[3:])
        )

    def test_part_of_a_load_is_reported_without_a_plan(self):
        self.write_json("d/model_gen_config.json", {"num_of_experts": 6})
        self.rank_files("d", self.ROWS, 2, only=[1])
        self.experts("d")
        self.assertEqual(self.figures("hottest_expert", "expert_balance.csv"), [3, 5])
        self.assertIn("only 3 of 6", self.findings("data.expert_files")[0]["title"])
        self.assertFalse((self.out / "placement.json").exists())
        self.assertIn("only 3 of 6", self.experts("d", "--ranks", 2, expect=1).stderr)

    def test_a_big_endian_file_is_refused(self):
        path = self.write("a.pt", case.torch_file([1, 2], (1, 2)))
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("archive/byteorder", "big")
        self.assertIn("big-endian", self.experts(path, expect=1).stderr)


class WithProfile(ExpertsCase):
    def test_the_replay_turns_the_balance_into_step_time(self):
        """Experts take 1500 us on rank 0 and 500 on rank 1, as the load has it. The best plan
        leaves them 1200 and 800."""
        paths = []
        for rank, experts_us in enumerate((1500, 500)):
            trace = device_case.Trace(rank)
            trace.now = 50
            for step in range(5):
                trace.host(f"ProfilerStep#{step}", 10 * step, 9)
                for name, dur in (
                    (device_case.ATTENTION, 400),
                    (device_case.DISPATCH, 50),
                    (device_case.EXPERTS, experts_us),
                    (device_case.COMBINE, 1550 - experts_us),
                ):
                    trace.kernel(
                        name,
                        trace.now,
                        dur,
                        call=trace.launch(10 * step + trace.correlation % 4 + 1),
                    )
                    trace.now += dur
            paths.append(
                self.write_trace(f"rank{rank}.json", trace.events, distributedInfo={"rank": rank})
            )
        done = self.experts(self.load("a.json", [[11, 4, 4, 1]]), *paths, "--ranks", 2)
        (found,) = self.findings("experts.imbalance")
        self.assertAlmostEqual(found["impact_us"], 5 * 300, delta=5)
        self.assertRegex(done.stdout, r"a step of the profile takes 1.7\d ms instead of 2.0\d ms")


class InAnalyze(ExpertsCase):
    def test_loads_are_found_in_a_folder_and_planned_where_the_ranks_are_known(self):
        self.load("d/recorded.json", [[9] + [1] * 15])
        self.moeflow("analyze", "d")
        (hot,) = self.findings()
        self.assertEqual((hot["rule"], hot["subject"]), ("experts.hot", {"layer": 0, "expert": 0}))
        self.assertEqual(hot["next_command"], "moeflow experts d/recorded.json --ranks 8")
        self.moeflow("analyze", "d", "--ranks", 4, "--slots", 20)
        self.placement(4, 16, 20)

    def test_files_that_do_not_fit_leave_the_rest_of_the_analysis(self):
        trace = self.write_trace("trace.json", [harness.span("work", 0, 5)])
        self.moeflow("analyze", trace, self.load("a.json", SMALL), self.present([[0, 1]]))
        self.assertIn("a.json has 6 experts", self.findings("data.expert_files")[0]["title"])
        self.assertEqual(self.read_csv("sources.csv")[0]["intervals"], "1")
        self.assertIn("--rank keeps", self.moeflow("analyze", trace, "--ranks", 1, expect=1).stderr)


class BadInput(ExpertsCase):
    def refuses(self, *arguments, says, expect=1):
        self.experts(self.load("good.json", SMALL), "--ranks", 2)
        earlier = self.read_text("placement.json")
        error = self.experts(*arguments, expect=expect).stderr
        for words in (*says, "hint:"):
            self.assertIn(words, error)
        self.assertEqual(self.read_text("placement.json"), earlier)

    def test_shapes_that_cannot_be(self):
        self.refuses(
            "good.json",
            "--ranks",
            4,
            "--slots",
            6,
            says=["4 ranks", "6 slots", "--slots 8"],
            expect=2,
        )
        self.refuses(
            "good.json", "--ranks", 2, "--slots", 4, says=["4 slots", "6 experts of good.json"]
        )
        self.refuses("good.json", "--ranks", 2, "--slots", 14, says=["7 slots", "only 6 experts"])
        self.refuses("good.json", "--ranks", 3, "--nodes", 2, says=["2 nodes", "3 ranks"])
        self.refuses("good.json", "--ranks", 2, "--nodes", 2, says=["8 groups", "6 experts"])
        self.refuses(
            "good.json", "--ranks", 2, "--nodes", 2, "--groups", 3, says=["2 nodes", "3 groups"]
        )
        self.refuses("good.json", "--slots", 6, says=["--ranks"])
        self.refuses("good.json", "--ranks", 2, "--held-out", 1, says=["no load is left"])

    def test_files_that_do_not_fit_each_other(self):
        self.present([[0, 1, 2, 3]], "few.json")
        self.present([list(range(6))] * 3, "deep.json")
        self.present([[0, 1, 2, 3, 5, 5]], "gap.json")
        self.write_json("map.json", case.deployment([[0, 1, 2, 3, 4, 5, 0, 3]], 2))
        self.rank_files("d", SMALL, 2)
        self.refuses("good.json", "few.json", says=["good.json has 6 experts", "few.json has 4"])
        self.refuses("good.json", "deep.json", says=["deep.json has 3 layers", "good.json has 1"])
        self.refuses("good.json", "gap.json", says=["gap.json has no slot for expert 4"])
        self.refuses("d", "map.json", says=["2 rank(s) of 3 slots", "map.json has 8 slots"])
        self.refuses("good.json", "few.json", "deep.json", says=["few.json and deep.json"])
        self.refuses(
            "good.json",
            self.load("b.json", [[1, 2]]),
            says=["1 layers of 2", "good.json has 1 of 6"],
        )
        self.refuses("few.json", says=["no input is a load"])

    def test_damaged_files(self):
        for name, content, words in (
            ("ragged.json", '{"logical_count": [[1, 2], [3]]}', "layer 1 has 1 entries"),
            ("minus.json", '{"logical_count": [[1, -2]]}', "layer 0, entry 1"),
            ("words.json", '{"logical_count": [[1, null]]}', "layer 0, entry 1"),
            ("cut.json", '{"logical_count": [[1, 2', "ends early"),
            ("wide.json", json.dumps({"logical_count": [[1] * 5000]}), "limit"),
            ("other.json", '{"counts": [[1, 2]]}', "no list logical_count"),
            ("decode_0.csv", "1,2\n3,x\n", "decode_0.csv:2: field 2"),
            ("decode_1.csv", "1,2\n3\n4,5\n", "decode_1.csv:2: the row has 1"),
            ("decode_2.csv", "1;2\n1.000;2\n", "decode_2.csv:2: field 1"),
            ("decode_3.csv", '"1,200",2\n', "decode_3.csv:1: field 1"),
            ("short.pt", case.torch_file([1, 2], (2, 6)), "does not fit its data"),
            ("half.pt", case.torch_file([1, 2], (1, 2), "e"), "not int32"),
        ):
            with self.subTest(name):
                self.refuses(self.write(name, content), "--ranks", 2, says=[name, words])


@harness.needs_shared_data
class Shared(ExpertsCase):
    DATA = harness.SHARED_DATA / "experts"

    def test_is_more_even_than_eplb(self):
        days = [self.DATA / "made-monday.json", self.DATA / "made-tuesday.json"]
        monday, tuesday = (json.loads(day.read_text())["logical_count"] for day in days)
        for ranks, slots, in_order, planned, held_out in (
            (8, 256, 1.2293, 1.0039, 1.0571),
            (32, 288, 1.8274, 1.0070, 1.1388),
            (144, 288, None, 1.1575, 1.4821),
        ):
            self.experts(*days, "--ranks", ranks, "--slots", slots)
            plan = self.placement(ranks, 256, slots)
            self.assertEqual(case.slots_of(self.read_json("expert_map.json")), plan[3:])
            self.assertLess(case.imbalance(monday, plan, ranks), planned - 0.003)
            # Two equally good plans differ by about 0.005 on a load that neither has seen.
            self.assertLess(case.imbalance(tuesday, plan, ranks), held_out + 0.005)
            if in_order:
                self.assertAlmostEqual(self.figures("imbalance")[0], in_order, places=4)

    def test_one_rank_of_mindie(self):
        self.experts(self.DATA / "decode_0.csv")
        self.assertIn("layer 4, has 2.97 times", self.findings("experts.hot")[0]["title"])

    def test_a_captured_placement_loses_its_doubled_experts(self):
        present = self.DATA / "prefill_global_deployment.json.gz"
        self.experts(self.DATA / "made-monday.json", present)
        before = case.slots_of(json.loads(gzip.decompress(present.read_bytes())))
        after = self.placement(64, 256, 320)[3:]
        self.assertEqual(
            sum(self.figures("moves", "expert_balance.csv")), self.moves(before, after, 64)
        )
        self.assertLess(self.figures("new_imbalance")[0], 1.007)
