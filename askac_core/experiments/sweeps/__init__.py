"""Many runs: their plan, their folder, the processes that make them, and their statistics."""
