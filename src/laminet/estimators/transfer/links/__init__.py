"""Link prediction beyond the blend: counts of paths, a regression on them, and the search."""
