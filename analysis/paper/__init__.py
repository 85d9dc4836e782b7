"""The tables that only the five questions have, after Chen, Du and Ji (arXiv:2201.03742)."""
