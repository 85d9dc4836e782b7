"""The long, resumable jobs: training a model, explaining its predictions, and diagnosing it."""
