"""A table to samples: the roles of its columns, the timeline and the target."""
