"""Files and examples in, typed tables out."""
