"""The script that an analyst would write without patternmine: CSV to a file of rules, with pandas and PyFIM."""

import sys

import fim
import pandas as pd

if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1], dtype="category")
    labelled = [
        table[name].cat.rename_categories(lambda value, name=name: f"{name}={value}").tolist() for name in table
    ]
    baskets = list(zip(*labelled, strict=True))
    rules = fim.fpgrowth(baskets, target="r", supp=5, conf=60 - 1e-9, mode="o", zmin=2, report="ascl")
    pd.DataFrame(rules, columns=["consequent", "antecedents", "count", "support", "confidence", "lift"]).to_csv(
        sys.argv[2]
    )
