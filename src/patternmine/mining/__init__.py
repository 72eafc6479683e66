"""Itemsets, rules, and the analyses built on them."""
