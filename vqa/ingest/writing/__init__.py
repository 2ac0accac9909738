"""From frames to lines of on-screen text."""
