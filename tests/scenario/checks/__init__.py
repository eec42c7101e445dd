"""What must always hold. A check takes a `Scene`, and yields a sentence for each thing wrong."""

from . import brief, figures, games, outputs, positions, seats, tuning, verdict

CHECKS = (
    *games.CHECKS,
    *seats.CHECKS,
    *figures.CHECKS,
    *outputs.CHECKS,
    *brief.CHECKS,
    *positions.CHECKS,
    *tuning.CHECKS,
    *verdict.CHECKS,
)
