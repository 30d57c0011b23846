"""Rows, a family and a penalty make a problem; a solver minimises it. No config enters here."""
