"""What a player is, the decorators that make one, and the text that names one."""
