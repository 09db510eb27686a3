"""The statistics that every default stands on. Nothing here knows a name or a result."""
