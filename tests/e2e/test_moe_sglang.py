"""SGLang traces from a second, much simpler model. No captured file says where its spans put the
waiting, so each way that they might is tried."""

import harness
from moe_case import MoeCase

RANKS, EXPERTS, CUBES = 4, 3, 4
INSIDE, BEFORE, NOWHERE = "inside the span", "as a gap before the span", "nowhere"


class Rank:
    """Every step takes a fixed time. Vector cores 2i and 2i + 1 serve cube i."""

    def __init__(self, number, waiting, start):
        self.number, self.waiting, self.events = number, waiting, []
        self.cubes, self.vectors = [start] * CUBES, [start] * (2 * CUBES)

    def run(self, clocks, index, name, length, release=0, **args):
        ready = clocks[index] if self.waiting == NOWHERE else max(clocks[index], release)
        start = ready if self.waiting == BEFORE else clocks[index]
        clocks[index] = ready + length
        is_cube = clocks is self.cubes
        args.update(rank=self.number, core_type="AIC" if is_cube else "AIV", core_idx=index)
        tid = index if is_cube else 36 + index
        self.events.append(harness.span(name, start, clocks[index] - start, self.number, tid, args=args))

    def run_vectors(self, name, length, release=0, **args):
        for index in range(len(self.vectors)):
            self.run(self.vectors, index, name, length, release, **args)

    def run_experts(self, matmul, epilogue, loads, releases, cube_factors, vector_factors):
        for expert, (load, release) in enumerate(zip(loads, releases)):
            for cube, factor in enumerate(cube_factors):
                self.run(self.cubes, cube, f"{matmul}[group={expert}]", 12 * load * factor, release)
            for vector, factor in enumerate(vector_factors):
                name = f"{epilogue}[group={expert}]"
                self.run(self.vectors, vector, name, 2 * load * factor, self.cubes[vector // 2])


def play(waiting, delay=0, load=1, cube_factor=1, vector_factor=1):
    """The causes are on rank 2: its start, its expert 1, its cube 3 and its vector core 5."""
    ranks = [Rank(number, waiting, delay if number == 2 else 0) for number in range(RANKS)]
    for rank in ranks:
        rank.run_vectors("dispatch_send", 15)
    sent = max(rank.vectors[0] for rank in ranks)
    for rank in ranks:
        loads, cubes, vectors = [1] * EXPERTS, [1] * CUBES, [1] * (2 * CUBES)
        if rank.number == 2:
            loads[1], cubes[3], vectors[5] = load, cube_factor, vector_factor
        received = []
        for expert, own in enumerate(loads):
            rank.run_vectors(f"dispatch_recv[group={expert}]", 2, sent, dispatch_recv_aiv_token_count=4 * own)
            received.append(rank.vectors[0])
        rank.run_experts("gmm1", "swiglu", loads, received, cubes, vectors)
        rank.run_experts("gmm2", "combine", loads, [0] * EXPERTS, cubes, vectors)
    combined = max(max(rank.vectors) for rank in ranks)
    for rank in ranks:
        rank.run_vectors("weight_sum", 3, combined)
    return ranks


class Waiting(MoeCase):
    def diagnose_play(self, waiting, **causes):
        for rank in play(waiting, **causes):
            self.write_trace(f"job/rank{rank.number}/trace_view.json", rank.events)
        self.diagnose(self.dir / "job")

    def test_busy_cubes_bound_a_healthy_kernel(self):
        # The cubes work for 72 us of 94.
        for waiting in INSIDE, BEFORE, NOWHERE:
            with self.subTest(waiting):
                self.diagnose_play(waiting)
                self.assert_healthy()
                self.assertEqual(self.findings("moe.bound")[0]["subject"], {"bound": "cube"})

    def test_a_late_rank(self):
        for waiting in INSIDE, BEFORE:
            with self.subTest(waiting):
                self.diagnose_play(waiting, delay=80)
                self.assertEqual(self.culprits(), [("moe.late_rank", {"rank": 2})])
                self.assertEqual(self.findings()[0]["impact_us"], 80)
                self.assertIn("97.0 us" if waiting == BEFORE else "82.0 us", self.findings()[0]["evidence"][0]["text"])

    def test_a_hot_expert(self):
        for waiting in INSIDE, BEFORE, NOWHERE:
            with self.subTest(waiting):
                self.diagnose_play(waiting, load=3)
                self.assertEqual(self.culprits(), [("moe.hot_expert", {"rank": 2, "expert": 1})])

    def test_a_slow_core(self):
        for waiting, cause, group, core in [
            (INSIDE, {"cube_factor": 2}, "cube", 3),
            (NOWHERE, {"cube_factor": 2}, "cube", 3),
            (INSIDE, {"vector_factor": 12}, "vector_send", 5),
        ]:
            with self.subTest(waiting, group=group):
                self.diagnose_play(waiting, **cause)
                subject = {"rank": 2, "core_group": group, "core_id": core}
                self.assertEqual(self.culprits(), [("moe.slow_core", subject)])


class Quant(MoeCase):
    def path_shares(self, ranks):
        for rank in ranks:
            self.write_trace(f"job/rank{rank.number}/trace_view.json", rank.events)
        self.diagnose(self.dir / "job")
        return {row["phase"]: float(row["share"]) for row in self.read_csv("critical_path_phases.csv")}

    def test_the_barrier_waits_for_quant(self):
        ranks = [Rank(number, INSIDE, 0) for number in range(2)]
        for rank in ranks:
            rank.run_experts("gmm1", "swiglu", [1], [0], [1] * CUBES, [1] * (2 * CUBES))
            rank.run_vectors("quant", 70)
            for cube in range(CUBES):
                rank.run(rank.cubes, cube, "stage_barrier", 2, rank.vectors[0])
            rank.run_experts("gmm2", "combine", [1], [0], [1] * CUBES, [1] * (2 * CUBES))
        shares = self.path_shares(ranks)
        self.assertAlmostEqual(shares["quant"], 0.70, 2)
        self.assertAlmostEqual(shares["stage_barrier"], 0.02, 2)
        self.assertIn("Quantize", self.findings("moe.bound")[0]["advice"])

    def test_later_builds_quantize_by_expert_and_split_the_weighted_sum(self):
        rank = Rank(0, BEFORE, 0)
        rank.run_experts("gmm1", "swiglu", [1], [0], [1] * CUBES, [1] * (2 * CUBES))
        rank.run_vectors("quant[group=0]", 22)
        rank.run_experts("gmm2", "combine", [1], [rank.vectors[0]], [1] * CUBES, [1] * (2 * CUBES))
        for name, length in (("all_to_all_send", 10), ("reduce_permute", 30), ("clean", 10)):
            rank.run_vectors(f"weight_sum_{name}", length)
        shares = self.path_shares([rank])
        self.assertEqual(self.run_json()["profile"], "sglang-fused-deep-moe-pipelined")
        self.assertEqual([round(shares[name], 2) for name in ("quant", "weight_sum")], [0.22, 0.3])
