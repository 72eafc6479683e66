"""The Result contract and its writers."""
