"""What `logitlab init` makes of a file. These are guesses, written down for the user to correct."""
