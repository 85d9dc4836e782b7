"""Backing up, restoring, and erasing a participant."""
