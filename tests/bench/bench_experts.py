"""`experts` on 58 modelled layers of 256 experts: its balance against EPLB's, and its time."""

import json
import sys

import benchmark
import measure

sys.path.append(str(benchmark.HERE.parent / "e2e"))
import expert_case as case

# A fifth of what deepseek-ai/EPLB was measured to take for 144 ranks. It needs PyTorch, so it is
# not run here.
TARGET_S = 1.9 / 5


def run(bench):
    path, output = bench.scratch / "load.json", bench.scratch / "output"
    for name, sigma in (("mild", 0.8), ("uneven", 1.05)):
        load = case.redrawn(case.modelled_load(1, sigma=sigma), 2)
        path.write_text(json.dumps({"logical_count": load}))
        for ranks, slots in ((8, 256), (32, 288), (144, 288)):
            flags = ["--ranks", str(ranks), "--slots", str(slots), "--output-dir", output]
            product = [benchmark.MOEFLOW, "experts", path, *flags]
            best = min(measure.run(product) for _ in range(benchmark.ROUNDS))
            plan = json.loads((output / "placement.json").read_text())["physical_to_logical_map"]
            ours = case.imbalance(load, plan, ranks)
            theirs = case.imbalance(
                load, [case.greedy_plan(row, ranks, slots) for row in load], ranks
            )
            what = f"experts, {name} load, {ranks} ranks"
            print(
                f"       imbalance {ours:.4f}, EPLB's method {theirs:.4f}; {best.cpu_s:.2f} s CPU"
            )
            bench.check(f"{what}, excess", (ours - 1) / (theirs - 1), "x EPLB's", at_most=1)
            bench.check(f"{what}, wall time", best.wall_s, "s", at_most=TARGET_S)
