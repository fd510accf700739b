"""What the models that work on raw numbers share: the matrix, the folds and the forests."""
