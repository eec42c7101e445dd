"""What must always hold. A check takes a `Scene`, and yields a sentence for each thing wrong."""

from . import figures, games, outputs, verdict

CHECKS = (*games.CHECKS, *figures.CHECKS, *outputs.CHECKS, *verdict.CHECKS)
