"""The figures. Each is a function of a `Study` and a `Sheet`, listed in config/style.py.

It draws on the sheet and returns the caption, or returns None where it does not apply.
"""
