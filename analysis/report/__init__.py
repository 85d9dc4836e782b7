"""The report on the answers to any protocol: its findings, its notes and its sections."""
