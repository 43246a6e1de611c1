"""A run as one page that needs no server: the frames of Live, worked out beforehand."""
