"""The metrics. Each is a `Metric`, listed in catalogue/metrics.py."""
