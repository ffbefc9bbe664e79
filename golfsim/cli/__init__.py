"""The click commands. Holds no logic that a notebook would want."""
