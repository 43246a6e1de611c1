"""The Explore page: start sweeps, watch them fill in, and open their runs."""
