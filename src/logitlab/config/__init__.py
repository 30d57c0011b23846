"""The typed config, validated whole before any job starts. It imports no NumPy."""
