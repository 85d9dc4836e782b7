"""Reading and checking a table of answers. Annotations become answers here."""
