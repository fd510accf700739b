"""How rows move in a permutation run, and the runs themselves."""
