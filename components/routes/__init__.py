"""Travel times between places, and planning a day from a score for each."""
