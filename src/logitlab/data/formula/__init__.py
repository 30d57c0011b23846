"""The design that a formula describes, with the levels and knots of the training rows."""
