"""From a raw export to a workbook of rules and this month's alerts. Pass your own file, or it uses the sample."""

import sys

import patternmine as pm

source = sys.argv[1] if len(sys.argv) > 1 else pm.write_sample("demo")

transactions = pm.encode(source)
transactions.save("transactions.parquet")

rules = pm.mine_rules(transactions)
rules.save("rules.xlsx")
print(rules)
if len(rules):
    print("The first cases behind rule 1:", *rules.evidence(1)[:5])

print(pm.find_trends(transactions))
