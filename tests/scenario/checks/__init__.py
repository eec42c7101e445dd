"""What must always hold. A check takes a `Scene`, and yields a sentence for each thing wrong."""

from . import figures, games, outputs, tuning, verdict

CHECKS = (*games.CHECKS, *figures.CHECKS, *outputs.CHECKS, *tuning.CHECKS, *verdict.CHECKS)
