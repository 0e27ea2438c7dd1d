"""A character GPT that searches the first pass's lattice, and the paper's PinyinGPT models."""
