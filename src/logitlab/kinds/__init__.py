"""What each `kind` fits, predicts, infers and is checked by."""
