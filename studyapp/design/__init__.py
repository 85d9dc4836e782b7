"""Items, lists, freezing and `plan`."""
