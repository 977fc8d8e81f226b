"""What the pipeline does, from reading a file to registering a champion."""
