"""The package version, which every result folder records."""

__version__ = "3.0.0"
