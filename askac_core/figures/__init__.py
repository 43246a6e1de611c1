"""What to draw, worked out once for the screen and for print."""
