"""`python -m golfsim` is the `golfsim` command."""

from golfsim.cli.main import main

main()
