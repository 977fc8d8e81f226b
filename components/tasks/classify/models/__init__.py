"""One file a kind of classifier, and the parts that they share."""
