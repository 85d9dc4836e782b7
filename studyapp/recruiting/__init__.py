"""Publishing, and reconciling with the platform."""
