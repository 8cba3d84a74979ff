"""Graphs as text (arrow notation, DOT, dagitty) and as networkx objects."""
