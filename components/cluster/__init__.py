"""Runs a function on a Ray cluster, among copies of the files that it needs."""
