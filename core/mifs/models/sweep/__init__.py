"""The sweep model: the mifs model over a grid of settings, corrected for the whole grid."""
