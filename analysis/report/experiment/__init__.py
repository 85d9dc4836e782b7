"""The report on the answers to any protocol."""
