"""The Sessions page, and the page that shows sessions side by side."""
