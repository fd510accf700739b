"""The mifs model: a forward search by joint mutual information, with a test at each step."""
