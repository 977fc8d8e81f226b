"""MLflow: the runs, the packaged model and the registry."""
