"""Stories drawn from seeds, played through the command line, and checked."""
