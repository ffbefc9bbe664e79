"""The package version, which every result folder records."""

__version__ = "1.1.0"
