"""The public functions: check the arguments, prepare layers, estimate, and name the result."""
