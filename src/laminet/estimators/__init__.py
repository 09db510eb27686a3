"""laminet's own estimators: a recipe for each question, on the core."""
