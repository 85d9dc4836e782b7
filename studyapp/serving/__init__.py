"""The web server, its headers and its health."""
