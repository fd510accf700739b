"""The fewest rows and the most groups that any model can work with."""

FEWEST_ROWS = 4
MOST_GROUPS = 100
