"""Reading and encoding a clean CSV against `pandas.read_csv` and `get_dummies`."""

import patternmine as pm
from benchmarks import workloads
from benchmarks.timing import header, row, time_call


def ours(path):
    return lambda: pm.encode(path)


def pandas(path, columns):
    import pandas as pd

    return lambda: pd.get_dummies(pd.read_csv(path), columns=columns)


def run(options):
    header("A million rows of", "Ours, s", "pandas, s", "Share of its time")
    categories = ["offence", "category", "premises", "weapon", "methods", "district", "beat", "victim_sex", "arrest"]
    for name, path, columns in (
        ("14 categories", workloads.categories_csv(options, 1_000_000), None),
        (
            "the sample: ids, times, numbers, lists, coordinates",
            pm.write_sample(options.scratch, 1_000_000),
            categories,
        ),
    ):
        own, peer = time_call(ours, path, limit=120), time_call(pandas, path, columns, limit=120)
        assert own.answer == peer.answer
        row(name, own, peer, f"{own.seconds / peer.seconds:.0%}")
