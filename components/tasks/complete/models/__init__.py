"""One file a kind of completer, and the parts that they share."""
