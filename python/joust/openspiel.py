"""OpenSpiel's games as rules, and its bots as engines.

    python -m joust.openspiel connect_four     # a rules program
    python -m joust.openspiel --bot mcts       # an engine for such a game

A move is OpenSpiel's number of the action. `Play` is for `joust.compare`.
"""

import argparse
import copy
import importlib
import random
import sys
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from joust._bot import Bot, Decision, Request, serve_bot
from joust._game import Game, Result, listed, serve_game
from joust._protocol import Message, RefusalError, Scalar
from joust._spiel import (
    SEED_BITS,
    draw,
    is_hidden,
    is_sampled,
    load,
    measure_of,
    payoffs_of,
    points_range_of,
    pyspiel,
)
from joust._spiel_play import NewBot, Play, random_player

__all__ = [
    "Mcts",
    "NewBot",
    "OpenSpielBot",
    "OpenSpielGame",
    "Play",
    "UniformRandom",
    "random_player",
]

_MCTS_MEMORY_MB = 1000


class OpenSpielGame(Game):
    """A game of OpenSpiel, whose parameters are its settings."""

    def __init__(self, name: str, *, tensors: bool = False) -> None:
        self.name = name
        self._tensors = tensors

    def configure(self, settings: Mapping[str, Scalar]) -> None:
        self._settings = settings
        self._game = load(self.name, settings)
        self._kind = self._game.get_type()
        self.hidden = is_hidden(self._game)
        self.players, self.payoffs = self._game.num_players(), payoffs_of(self._game)
        bounds = (self._game.min_utility(), self._game.max_utility())
        is_won_or_lost = bounds == (-1, 1) and (self.players, self.payoffs) == (2, "opposed")
        if not is_won_or_lost:
            self.margin_unit = "points"
            self.points_range = points_range_of(self._game)
        self.measure = measure_of(self._game)

    def start(self, rng: random.Random) -> None:
        if is_sampled(self._game):
            # Such a game draws from a generator of its own.
            seeded = {**self._settings, "rng_seed": rng.getrandbits(SEED_BITS)}
            self._game = load(self.name, seeded)
        self._state = self._game.new_initial_state()
        self._rng = rng
        self._chosen: dict[int, int] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> "OpenSpielGame":
        """A search copies the game for each playout, and must not load it each time."""
        copied = copy.copy(self)
        copied._state, copied._chosen = self._state.clone(), dict(self._chosen)
        return copied

    def set_up(self, line: str) -> None:
        for word in line.replace(",", " ").split():
            if not word.isdecimal() or int(word) not in self._state.legal_actions():
                raise RefusalError(f"`{word}` is not the number of a legal action")
            self._state.apply_action(int(word))

    def turn(self) -> int | Sequence[int] | Result:
        state = self._state
        while state.is_chance_node():
            state.apply_action(draw(state.chance_outcomes(), self._rng))
        if state.is_terminal():
            return self._result(state.returns())
        return self._movers() if state.is_simultaneous_node() else int(state.current_player())

    def _result(self, returns: Sequence[float]) -> Result:
        reason = f"returns of {listed(returns)}"
        if self.margin_unit:
            return Result.by_points(returns, reason)
        return Result(Result.by_margin(returns[0] - returns[1]).score, reason=reason)

    def _movers(self) -> list[int]:
        return [seat for seat in range(self.players) if self._state.legal_actions(seat)]

    def view(self, seat: int) -> Message:
        state, kind = self._state, self._kind
        view: Message = {}
        if kind.provides_observation_string:
            view["observation"] = state.observation_string(seat)
        if self._tensors and kind.provides_observation_tensor:
            view["observation_tensor"] = state.observation_tensor(seat)
        if self._tensors and kind.provides_information_state_tensor:
            view["information_state_tensor"] = state.information_state_tensor(seat)
        if not self.hidden:
            # An action's name can tell of a hidden piece, so only these games have them.
            actions = state.legal_actions(seat)
            view["action_names"] = [state.action_to_string(seat, action) for action in actions]
            view["actions"] = state.history()
        elif kind.provides_information_state_string:
            view["information_state"] = state.information_state_string(seat)
        return view

    def legal_moves(self, seat: int) -> list[int]:
        return list(self._state.legal_actions(seat))

    def play(self, seat: int, move: int) -> None:
        if not self._state.is_simultaneous_node():
            self._state.apply_action(move)
            return
        self._chosen[seat] = move
        if len(self._chosen) == len(self._movers()):
            seats = range(self.players)
            actions = [self._chosen.pop(each, pyspiel.INVALID_ACTION) for each in seats]
            self._state.apply_actions(actions)

    def picture(self) -> str:
        return str(self._state)


class OpenSpielBot(Bot):
    """A `pyspiel.Bot` as an engine. Those take the whole state, so the game must hide nothing."""

    @abstractmethod
    def make(self, game: Any, seat: int, seed: int) -> Any:
        """The `pyspiel.Bot` for one game."""

    def configure(self, options: Mapping[str, Scalar]) -> None:
        super().configure(options)
        self._game = load(self.game, self.settings)
        if is_hidden(self._game) or is_sampled(self._game):
            raise RefusalError(f"this bot needs the whole state, which {self.game} hides")

    def new_game(self, seat: int) -> None:
        self._bot = self.make(self._game, seat, self.rng.getrandbits(SEED_BITS))
        self._state = self._game.new_initial_state()
        self._chosen_at: set[int] = set()

    def choose(self, request: Request) -> Decision:
        return Decision(self._bot.step(self.state(request)))

    def state(self, request: Request) -> Any:
        """OpenSpiel's state. The bot is told of the actions that it did not choose itself."""
        state, actions = self._state, request.view["actions"]
        done = len(state.history())
        while done < len(actions):
            if state.is_simultaneous_node():
                joint = actions[done : done + self._game.num_players()]
                self._bot.inform_actions(state, joint)
                state.apply_actions(joint)
                done += len(joint)
                continue
            if done not in self._chosen_at:
                self._bot.inform_action(state, state.current_player(), actions[done])
            state.apply_action(actions[done])
            done += 1
        self._chosen_at.add(done)
        return state


class Mcts(OpenSpielBot):
    """OpenSpiel's Monte Carlo tree search, with random playouts."""

    name = "OpenSpiel MCTS"
    simulations = 1000
    uct_c = 2.0
    rollouts = 1
    solve = True

    def configure(self, options: Mapping[str, Scalar]) -> None:
        super().configure(options)
        if self._game.get_type().dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL:
            raise RefusalError(f"MCTS needs turns, and in {self.game} the seats move at once")
        if min(self.simulations, self.rollouts) < 1:
            raise RefusalError("`simulations` and `rollouts` must be at least 1")

    def make(self, game: Any, seat: int, seed: int) -> Any:
        return self._search(self.simulations, seed)

    def choose(self, request: Request) -> Decision:
        nodes = min(self.simulations, request.limit.nodes or self.simulations)
        self._bot = self._search(nodes, self.rng.getrandbits(SEED_BITS))
        return Decision(super().choose(request).move, nodes=nodes)

    def _search(self, simulations: int, seed: int) -> Any:
        evaluator = pyspiel.RandomRolloutEvaluator(self.rollouts, seed)
        # Its first simulation only evaluates the root.
        count = simulations + 1
        return pyspiel.MCTSBot(
            self._game, evaluator, self.uct_c, count, _MCTS_MEMORY_MB, self.solve, seed, False
        )


class UniformRandom(OpenSpielBot):
    """OpenSpiel's random player."""

    name = "OpenSpiel random"

    def make(self, game: Any, seat: int, seed: int) -> Any:
        return pyspiel.make_uniform_random_bot(seat, seed)


def _main() -> None:
    bots = {"mcts": Mcts, "uniform_random": UniformRandom}
    parser = argparse.ArgumentParser(
        "python -m joust.openspiel", description=__doc__.split("\n")[0]
    )
    role = parser.add_mutually_exclusive_group(required=True)
    role.add_argument("name", nargs="?", help="the game to referee, as pyspiel.load_game takes it")
    role.add_argument("--bot", choices=bots, help="play as an engine")
    parser.add_argument("--tensors", action="store_true", help="add the tensors to each view")
    parser.add_argument("--file", type=Path, help="a Python file that registers your own game")
    arguments = parser.parse_args()
    if arguments.file:
        if not arguments.file.is_file():
            parser.error(f"there is no file {arguments.file}")
        sys.path.insert(0, str(arguments.file.parent))
        importlib.import_module(arguments.file.stem)
    if arguments.bot and arguments.tensors:
        parser.error("--tensors is for a game, not a bot")
    if arguments.bot:
        serve_bot(bots[arguments.bot])
    else:
        serve_game(lambda: OpenSpielGame(arguments.name, tensors=arguments.tensors))


if __name__ == "__main__":
    _main()
