"""Vector types and the compile and cache policy. Knows nothing of Golf."""
