"""The Dash app, its routes and its shared components."""
