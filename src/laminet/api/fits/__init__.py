"""The public result classes: each joins a record to what computes from it and what shows it."""
