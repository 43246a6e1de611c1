"""Figures for print, as matplotlib objects. Nothing here needs pyplot or a browser."""
