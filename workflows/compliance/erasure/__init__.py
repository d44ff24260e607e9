"""Erasing a person: the preview, the job and the receipt. `steps` says in what order, and why."""
