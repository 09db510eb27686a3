"""A target network, estimated with the help of source networks."""
