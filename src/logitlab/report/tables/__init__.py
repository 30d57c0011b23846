"""The tables. Each is a function from studies to a `Table`, listed in catalogue/tables.py."""
