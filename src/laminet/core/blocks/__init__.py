"""The degree-corrected block model of one layer or many: a partition, and the evidence for it."""
