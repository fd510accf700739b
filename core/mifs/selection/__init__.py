"""The mifs model: groups, counts, permutations and the forward search."""
