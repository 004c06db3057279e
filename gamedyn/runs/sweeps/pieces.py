"""A piece is some consecutive replicates of one cell: the unit that is played, stored and resumed."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import gamedyn
from gamedyn.engine.loop import Progress, Snapshot
from gamedyn.engine.seats import Feedback
from gamedyn.errors import GamedynError
from gamedyn.games.formats.source import at
from gamedyn.runs.archive import Arrays
from gamedyn.runs.play import Play
from gamedyn.runs.recording import LARGE_TABLE, Recording, joint_fits, record
from gamedyn.runs.run import Run
from gamedyn.runs.setup import Setup
from gamedyn.runs.stage import Stage
from gamedyn.runs.sweeps.ensembles import Ensemble, EnsemblePlay, EnsembleReferee, games_innermost
from gamedyn.runs.sweeps.experiment import Cell, Experiment, Method

BLOCK = 64  # replicates, which fill whole blocks at every width
MAX_PIECE = 16_384
MAX_SLOW_PIECE = 2048  # where replicates or games take turns
MAX_MEASURED = 256
MEASURING_SECONDS = 0.25  # that a piece of an ensemble spends on distances, so that every core gets some
PIECE_WORK = 1e9  # replicates x rounds x actions: a second or two
PIECE_FLOATS = 1 << 23
STRETCH_WORK = 2e6  # replicates x rounds between looks at the gaps, so that looking costs little


@dataclass(frozen=True)
class Piece:
    """In an ensemble, the game at position g has the replicates from g x `method.replicates` on."""

    cell: Cell
    method: Method
    seed: int
    replicates: range
    version: str = ""

    def positions(self) -> range:
        """Those of its games within the ensemble."""
        each = self.method.replicates
        return range(self.replicates[0] // each, self.replicates[-1] // each + 1)

    def labels(self) -> dict[str, Any]:
        """What its rows have before `replicate`. `game` is a list, and `replicate` is how many each has."""
        ensemble, labels = self.cell.ensemble, self.cell.labels
        games = ensemble.names(self.positions()) if ensemble else [labels["game"]]
        return labels | {"game": games, "seed": self.seed, "replicate": self.method.replicates}


def cut_into_pieces(experiment: Experiment, seed: int) -> list[Piece]:
    """The cut depends on the experiment alone, so a sweep resumes on any number of threads or workers."""
    method, pieces = experiment.method, []
    for cell in experiment.cells:
        everything, size = range(cell.games * method.replicates), _piece_size(cell, method)
        parts = (everything[first : first + size] for first in everything[::size])
        pieces += [Piece(cell, method, seed, part, gamedyn.__version__) for part in parts]
    return pieces


def _piece_size(cell: Cell, method: Method) -> int:
    shape, rules = cell.setup.game.shape, cell.setup.rules
    fewest = BLOCK if all(rule.mode == "lanes" and not rule.leaps for rule in rules) else 1
    most = MAX_PIECE if fewest == BLOCK and (not cell.ensemble or _may_mix(cell.setup)) else MAX_SLOW_PIECE
    size = min(most, max(fewest, int(PIECE_WORK / cell.setup.horizon / sum(shape))))
    if method.distances:
        games = min(MAX_MEASURED, max(4, int(MEASURING_SECONDS / seconds_per_game(cell, method))))
        size = min(size, games * method.replicates if cell.ensemble else MAX_MEASURED)
    per_point = 4 * sum(shape) + (math.prod(shape) if joint_fits(shape, 1, len(cell.times)) else 0)
    size = max(1, min(size, PIECE_FLOATS // (len(cell.times) * per_point)))
    return size - size % BLOCK if size > BLOCK else size


def _may_mix(setup: Setup) -> bool:
    """Whether different games of this shape may share a stage, which shows no player its table."""
    blind = all(rule.feedback in (Feedback.BANDIT, Feedback.FULL_INFORMATION) for rule in setup.rules)
    return blind and setup.game.kind == "table" and setup.game.profiles <= LARGE_TABLE


def seconds_per_game(cell: Cell, method: Method) -> float:
    """A rough guess at the time that one game's distances take. Nash sets are far dearer in larger games."""
    game, nash = cell.setup.game, sum(name.startswith("nash") for name in method.distances)
    dear = len(game.shape) > 2 or min(game.shape) > 8
    return 5e-5 * min(game.profiles, 10**6) * (len(method.distances) + nash * (20 if dear else 2))


def play_piece(piece: Piece, threads: int = 1, progress: Progress | None = None) -> Arrays:
    """The columns of the piece's rows, from `replicate` on."""
    if piece.version != gamedyn.__version__:
        raise GamedynError(
            f"A worker has gamedyn {gamedyn.__version__}, and this sweep uses {piece.version}. Install the "
            "same version everywhere."
        )
    labels = piece.cell.labels
    with at(f"{labels['case']} under {labels['rules']}"):
        parts = [part for troupe in _troupes(piece, threads) for part in troupe.rows(progress)]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if not piece.method.stop:
        return columns
    order = np.argsort(columns["replicate"], kind="stable")
    return {name: column[order] for name, column in columns.items()}


def _troupes(piece: Piece, threads: int) -> Iterator["_Troupe"]:
    cell, each = piece.cell, piece.method.replicates
    setup = replace(cell.setup, seed=piece.seed)
    if not cell.ensemble:
        yield _Troupe(piece, setup, piece.replicates, threads)
        return
    if len(piece.positions()) > 1 and _may_mix(setup):
        mixed = _MixedTroupe(piece, setup, piece.replicates, threads)
        if mixed.can_play():
            mixed.check_extremes()
            yield mixed
            return
    for position in piece.positions():
        own = range(
            max(position * each, piece.replicates.start), min((position + 1) * each, piece.replicates.stop)
        )
        yield _Troupe(piece, replace(setup, game=cell.ensemble.game(position)), own, threads)


@dataclass
class _Troupe:
    """Replicates that share a stage."""

    piece: Piece
    setup: Setup
    replicates: range
    threads: int

    def rows(self, progress: Progress | None) -> Iterator[Arrays]:
        """Play in stretches, and drop after each the replicates that have reached the gap."""
        method, times = self.piece.method, self.piece.cell.times
        playing, done = np.arange(len(self.replicates)), 0
        state: Snapshot | None = None
        keep, resumable = self.keep_joint(), bool(method.stop)
        while len(playing) and done < len(times):
            reached = times[done - 1] if done else 0
            end = (
                np.searchsorted(times, reached + STRETCH_WORK / len(playing)) + 1 if resumable else len(times)
            )
            stretch = times[done:end]
            recording = record(self.stage(len(playing)), stretch, keep, progress, state)
            if end < len(times) and not (recording.snapshot and self.stands_alone(recording)):
                assert not done, "what can be resumed once can be resumed again"
                resumable = False
                continue
            play = self.measured(recording, stretch, playing)
            columns = {name: column.to_numpy() for name, column in play.to_frame(method.distances).items()}
            columns["replicate"] = self.replicates.start + playing[columns["replicate"]]
            columns["welfare"] = play.welfare.ravel()
            if not method.stop:
                yield columns
                return
            met = np.all([play.gap(name) <= gap for name, gap in method.stop.items()], axis=0)
            met &= stretch >= method.stop_after
            wanted = (np.cumsum(met, axis=1) <= met).ravel()
            yield {name: column[wanted] for name, column in (columns | {"stopped": met.ravel()}).items()}
            going = ~met.any(axis=1)
            state = recording.snapshot and Snapshot(
                recording.snapshot.floats[going], recording.snapshot.counts[going]
            )
            playing, done = playing[going], int(end)

    def keep_joint(self) -> bool | None:
        """Decided for all the checkpoints, so that every stretch is recorded alike."""
        fits = joint_fits(self.setup.game.shape, len(self.replicates), len(self.piece.cell.times))
        return self.piece.method.keep_joint if fits else bool(self.piece.method.keep_joint)

    def stands_alone(self, recording: Recording) -> bool:
        """Whether measuring it needs no replay, which would not know who has stopped."""
        summary = recording.summary
        if summary is None:
            return True
        complete = "swap" in summary.regrets or not self.setup.game.lists_actions
        return complete and not self.piece.method.distances

    def stage(self, count: int) -> Stage:
        """A stage for so many replicates. Once resumed, each is its stored state, whatever its number."""
        return Stage(self.setup, self.replicates[:count], self.threads)

    def measured(self, recording: Recording, times: np.ndarray, playing: np.ndarray) -> Play:
        run = _LaterReplicates(self.setup, times, recording, self.threads, self.keep_joint())
        run.numbers = self.replicates
        return run


class _LaterReplicates(Run):
    """A run whose replicates do not start from 0."""

    numbers: range

    def stage(self, replicates: range | None = None, **changes: Any) -> Stage:
        chosen = self.numbers[replicates.start : replicates.stop] if replicates else self.numbers
        return Stage(replace(self.setup, **changes), chosen, self.threads)


class _MixedTroupe(_Troupe):
    """Replicates that share a stage, each with its own game."""

    def can_play(self) -> bool:
        with suppress(TypeError):  # from a rule whose `memory` computes with its game's scale
            return bool(self.stage(1))
        return False

    def keep_joint(self) -> bool:
        return True

    def stage(self, count: int) -> Stage:
        return Stage(self.setup, self.replicates[:count], self.threads, referee=self._referee)

    def measured(self, recording: Recording, times: np.ndarray, playing: np.ndarray) -> Play:
        assert recording.joint is not None
        payoffs = self._payoffs[self._game_of(self.replicates.start + playing)]
        play = EnsemblePlay(self.setup.game, times, recording.joint, payoffs)
        play.threads = self.threads
        return play

    def check_extremes(self) -> None:
        """A rule that checks its parameters against its payoffs sees only the first game of a shared stage.
        So seat it also in the games with each player's lowest and highest payoff."""
        own = games_innermost(self._payoffs.reshape(*self._payoffs.shape[:2], -1))
        for i in sorted({*own.min(axis=2).argmin(axis=0), *own.max(axis=2).argmax(axis=0)}):
            game = self._ensemble.game(self.piece.positions()[i])
            with at(game.name):
                Stage(replace(self.setup, game=game), range(1), threads=1)

    def _game_of(self, replicates: np.ndarray) -> np.ndarray:
        return replicates // self.piece.method.replicates - self._first_game

    @cached_property
    def _first_game(self) -> int:
        return self.piece.positions().start

    @property
    def _ensemble(self) -> Ensemble:
        assert self.piece.cell.ensemble
        return self.piece.cell.ensemble

    @cached_property
    def _payoffs(self) -> np.ndarray:
        return self._ensemble.payoffs(self.piece.positions())

    @cached_property
    def _referee(self) -> EnsembleReferee:
        whole = [
            self._ensemble.may_be_whole(self._payoffs[:, k]) if rule.whole_losses else np.zeros(0, bool)
            for k, rule in enumerate(self.setup.rules)
        ]
        return EnsembleReferee(self.setup.game, self._payoffs, whole, self._game_of)
