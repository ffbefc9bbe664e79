"""Python in, machine code out. It knows no card."""
