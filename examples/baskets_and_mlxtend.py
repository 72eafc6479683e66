"""Mine lists of items, and hand the result to code written for mlxtend."""

from mlxtend.frequent_patterns import association_rules

import patternmine as pm

baskets = pm.Transactions.from_baskets(
    [
        ["forced door", "night", "jewellery"],
        ["forced door", "night", "cash"],
        ["broken window", "day", "cash"],
        ["forced door", "night", "jewellery", "cash"],
    ]
)

print(pm.mine_itemsets(baskets, min_support=0.5, kind="closed"))

itemsets = pm.mine_itemsets(baskets, min_support=0.5).to_mlxtend()
print(association_rules(itemsets, len(baskets), min_threshold=1)[["antecedents", "consequents", "lift"]])
