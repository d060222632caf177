"""What scripts/check-api runs inside its namespace."""
