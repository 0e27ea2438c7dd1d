"""One person's text: its tokens, the cursor, undo, suggestions and personal words."""
