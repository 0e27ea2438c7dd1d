"""From text to G: counting, Kneser-Ney estimation, pruning and renormalisation."""
