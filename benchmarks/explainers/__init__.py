"""The explainers beside captum, shap and lime: `python -m benchmarks.explainers`."""
