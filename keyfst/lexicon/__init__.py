"""Units and their binding types, the decompounder, and the lexicon FSTs."""
