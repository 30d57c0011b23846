"""A fitted model: how Python hands in its rows, what it predicts, and how it is saved."""
