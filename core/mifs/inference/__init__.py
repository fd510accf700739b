"""P-values: the tests, the moves of their permutations, and features that trend."""
