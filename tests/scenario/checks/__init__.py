"""What must always hold. A check takes a `Scene`, and yields a sentence for each thing wrong."""

from . import figures, games, outputs, seats, tuning, verdict

CHECKS = (
    *games.CHECKS,
    *seats.CHECKS,
    *figures.CHECKS,
    *outputs.CHECKS,
    *tuning.CHECKS,
    *verdict.CHECKS,
)
