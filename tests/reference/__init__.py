"""joust's figures, computed from an export by their definitions and by other algorithms."""
