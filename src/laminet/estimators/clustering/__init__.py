"""Groups of layers, and the communities of each group."""
