"""The commands as data, for the command line and for case files alike."""
