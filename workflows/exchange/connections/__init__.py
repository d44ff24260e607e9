"""Governs memory that stays elsewhere: scans it, imports it, and takes privacy requests to it."""
