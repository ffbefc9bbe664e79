"""How code is compiled and cached, and the vector type. Knows nothing of Golf."""
