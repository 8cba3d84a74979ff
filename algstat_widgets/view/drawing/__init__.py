"""Two-dimensional marks, panels and the theme."""
