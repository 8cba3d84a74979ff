"""Three-dimensional scenes."""
