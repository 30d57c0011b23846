"""The statsmodels reference and the verdict. Shares no numerics with the solvers."""
