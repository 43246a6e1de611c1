"""What a run leaves behind: episodes, edges, events and snapshots."""
