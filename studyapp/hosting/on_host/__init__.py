"""What runs on a host, as the study's own user."""
