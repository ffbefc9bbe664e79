"""What a run is asked to play, from flags, arguments or a file."""
