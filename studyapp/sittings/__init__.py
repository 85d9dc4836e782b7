"""Leases, attempts and answers, with no HTTP."""
