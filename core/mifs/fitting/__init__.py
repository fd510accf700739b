"""Features as numbers: ranks, matrices, purged folds, Gram matrices and forests."""
