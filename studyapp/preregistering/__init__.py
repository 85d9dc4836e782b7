"""The preregistration, and the document for an ethics board."""
