"""Take out of a feature what the earlier clusters say of it, by least squares."""
