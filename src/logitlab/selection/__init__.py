"""Choosing a point of a grid by cross-validation within the training rows."""
