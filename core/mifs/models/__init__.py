"""The registry, and a folder for each family of models: parameters, run, result and report."""
