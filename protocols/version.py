"""The project's version, kept in the code since a checkout that is not installed has no other."""

VERSION = "0.1.0"
