"""What is said about Golf, tested against results."""
