"""The sections of the report on people’s answers, in reading order."""
