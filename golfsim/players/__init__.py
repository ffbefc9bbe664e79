"""The plug-in interface, and the built-in players written with it."""
