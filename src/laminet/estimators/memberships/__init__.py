"""The mixed memberships of one network."""
