"""Plain frozen records of what was found. They compute nothing and show nothing."""
