"""Files to records, and records to transactions."""
