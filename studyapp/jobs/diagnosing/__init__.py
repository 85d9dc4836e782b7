"""Evaluates models and their explanations without people."""
