"""The growing transition graph, its communities, and their counterparts for continuous states."""
