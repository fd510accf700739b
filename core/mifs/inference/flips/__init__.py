"""The tests of direction and size, which flip signs and move no row. Start at `flip_test.py`."""
