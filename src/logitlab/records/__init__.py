"""The typed records that pass between steps, and that tables, figures and the page read."""
