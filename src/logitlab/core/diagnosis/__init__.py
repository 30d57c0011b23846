"""What the training rows allow: which terms are identified, and which are finite."""
