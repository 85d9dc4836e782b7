"""Going from a pilot to the main study."""
