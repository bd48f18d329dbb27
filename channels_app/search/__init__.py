"""Finding messages: the words of each in an index, and the way through it."""
