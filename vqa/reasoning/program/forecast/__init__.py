"""What will happen next, and what is possible now."""
