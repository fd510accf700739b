"""The client of a MIFS server, and its transport."""
