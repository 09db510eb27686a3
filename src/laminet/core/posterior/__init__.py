"""Each node's posterior by approximate message passing, and the priors that it takes."""
