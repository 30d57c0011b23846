"""Firth's logistic regression."""
