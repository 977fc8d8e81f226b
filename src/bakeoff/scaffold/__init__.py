"""Makes a project, or adds a dataset to one: what `bakeoff init` does."""
