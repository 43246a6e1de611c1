"""Runs sessions in worker processes for the server, and stores each state before it is shown."""
