"""The keyboard page: a thin server around the streams."""
