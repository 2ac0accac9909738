"""From frames to detections, tracks and identities."""
