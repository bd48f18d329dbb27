"""AXIT and its peers behind one interface, so that the same client drives them all."""
