"""Layers that tasks share, and the one training loop."""
