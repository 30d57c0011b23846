"""The text of a formula, read and checked. None of it is ever run as code."""
