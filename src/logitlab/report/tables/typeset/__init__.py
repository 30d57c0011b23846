"""Finished tables in each file format."""
