"""Who sees what: explanations are dealt into lists, and lists into sittings."""
