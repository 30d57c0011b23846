"""Proximal Newton steps: the minimum of a quadratic model of the loss, plus the lasso."""
