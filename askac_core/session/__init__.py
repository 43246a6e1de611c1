"""Runs that can be paused, rewound, changed and kept: in Python, on disk and behind the server."""
