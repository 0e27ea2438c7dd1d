"""Other decoders, driven as their makers intend."""
