"""Subgoals, subpolicies, entropy, coupling and the tree of complexes."""
