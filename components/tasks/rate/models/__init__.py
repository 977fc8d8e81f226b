"""One file a model, its settings beside it."""
