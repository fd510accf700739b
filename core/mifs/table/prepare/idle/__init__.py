"""The steps in which a strategy is out of the market.

Their return is known beforehand, so whatever tells when the strategy trades would seem to predict
it. A step leads from one of a symbol's rows to the next, or is one row of ready-made returns.
"""
