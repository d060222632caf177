"""The OpenAPI check that scripts/check-api runs inside its network namespace."""
