"""Sessions: the store, the worker and the timeline."""
