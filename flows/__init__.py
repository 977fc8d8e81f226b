"""Prefect flows and deployments, over the graph in dvc.yaml."""
