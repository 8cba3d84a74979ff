"""Integer lattices and their Markov bases."""
