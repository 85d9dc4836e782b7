"""The zip of a study that is safe to publish."""
