"""The workflow's side: what each job is told, what it keeps, and which files are ours."""
