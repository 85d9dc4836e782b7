"""The database backend that the settings name for SQLite. Django looks for it in `base`."""
