"""Bringing memories in from files and other stores.

`reading` and `formats` turn a file into records, and `mapping` turns records into rows. None of those needs
Django. `admitting` puts rows through admission; the rest keeps an upload and works through it as a job.
"""
