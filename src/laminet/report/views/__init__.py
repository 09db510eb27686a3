"""A record with what it shows: tables, plots, and its part of the report and the graph file."""
