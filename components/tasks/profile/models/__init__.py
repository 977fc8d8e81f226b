"""One file a kind of profiler."""
