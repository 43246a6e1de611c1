"""The Live page and its debugger."""
