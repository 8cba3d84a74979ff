"""Graph-theoretic properties: separation, Markov equivalence and distances."""
