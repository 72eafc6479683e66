"""Closed and maximal itemsets against the fastest peer."""

from benchmarks import workloads
from benchmarks.timing import fastest, footer, header, row, time_call

WORKLOADS = [
    ("chess", 0.5),
    ("mushroom", 0.05),
    ("retail", 0.0002),
    ("T10I4D100K", 0.0005),
    ("1M x 14", 0.005),
    ("St. Louis", 0.0002),
]


def run(options):
    header("Workload", "Kind", "Itemsets", "Ours, s", "Fastest peer, s", "Ratio")
    ratios = {"closed": [], "maximal": []}
    for name, support in WORKLOADS:
        path = workloads.baskets_file(options, name)
        for kind, values in ratios.items():
            ours = time_call(workloads.ours, path, support, {"kind": kind}, limit=120)
            peers = {
                f"PyFIM {each}": time_call(
                    workloads.pyfim, path, support, each, {"target": kind[0]}, limit=options.limit * 2
                )
                for each in ("fpgrowth", "eclat")
            }
            if kind == "closed":
                peers["rusket LCM"] = time_call(workloads.rusket, path, support, "lcm", False, limit=options.limit / 3)
            best_name, best = fastest(peers, ours.answer)
            values.append(best.seconds / ours.seconds)
            row(f"{name}, {support}", kind, ours.answer, ours, f"{best} ({best_name})", f"{values[-1]:.1f}x")
    footer(**ratios)
