"""The package version, which every result folder records."""

__version__ = "1.0.0"
