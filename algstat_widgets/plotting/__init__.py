"""How each kind of result is drawn."""
