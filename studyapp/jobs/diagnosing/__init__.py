"""`secondguess diagnose`: evaluating models and their explanations without people."""
