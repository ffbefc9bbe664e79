"""What every other package uses: errors, files, statistics, and how an answer is shown."""
