"""From new input to stored conversations and grades, and their removal."""
