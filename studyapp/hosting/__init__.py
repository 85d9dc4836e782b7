"""Putting a study on a host, and working on it there from the laptop's folder."""
