"""Every parameter's name, default, range and meaning."""
