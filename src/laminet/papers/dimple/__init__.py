"""DIMPLE: clustering the layers of a diverse multiplex network."""
