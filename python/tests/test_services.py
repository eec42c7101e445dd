"""A bot that calls a service, which may be busy and may answer nonsense."""

from support import command, play

BOT = """
import joust

class Caller(joust.Bot):
    def new_game(self, seat):
        self.is_busy = True

    def choose(self, request):
        if self.is_busy:
            self.is_busy = False
            return joust.Retry(0.01)
        move = request.legal_moves[0] if request.rejected == "pass" else "pass"
        return joust.Decision(move, nodes=5)

Caller.main()
"""


def test_a_bot_can_retry_and_hears_what_was_rejected(tmp_path):
    (tmp_path / "caller.py").write_text(BOT)
    file = tmp_path / "t.toml"
    file.write_text(
        "game.kind = 'tictactoe'\nopenings.file = 'none'\nschedule.pairs = 1\n"
        "referee.illegal_retries = 1\n"
        f"engine = [{{ name = 'a', command = {command('caller.py')} }}, {{ bot = 'random' }}]"
    )
    run = play(file)
    own = next(each for each in run.summary["standings"] if each["engine"] == "a")
    moves = sum(len(game["moves"][game["players"].index("a") :: 2]) for game in run.games)
    assert (own["retries"], own["illegal_retries"], own["nodes"]) == (2, moves, 10 * moves)
