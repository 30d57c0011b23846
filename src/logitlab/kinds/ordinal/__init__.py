"""Proportional odds: logit P(y ≤ k) = cut_k − x·β."""
