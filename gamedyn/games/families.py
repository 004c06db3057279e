"""Families of games, spelt like rules: `random(players=3, actions=4, seed=1)`."""

import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from operator import methodcaller
from typing import Annotated, Any

import numpy as np

from gamedyn.errors import GamedynError, unknown
from gamedyn.games.draws import draw, draw_integers
from gamedyn.games.exact import as_fraction
from gamedyn.games.game import Game
from gamedyn.games.numerals import WHOLE_LIMIT
from gamedyn.games.structured import families as structured
from gamedyn.games.tables import MAX_PAYOFFS, MAX_PLAYERS, check_size
from gamedyn.parameters import About, check_arguments, parameters_of
from gamedyn.spelling import Call, canonical

# A random family gives bare payoffs. For an ensemble it takes a range of seeds, which adds a first axis.
Family = Callable[..., Game | np.ndarray]
FAMILIES: dict[str, Family] = {}

Players = Annotated[int, About("number of players", at_least=2, at_most=MAX_PLAYERS)]
AnyPlayers = Annotated[
    int | None, About("number of players: 2, or one per entry of actions", at_least=1, at_most=MAX_PLAYERS)
]
Actions = Annotated[int | tuple[int, ...], About("actions of every player, or of each", at_least=1)]
Seed = Annotated[int, About("seed of the payoffs", at_least=0)]


def family(build: Family) -> Family:
    """Register a family under its function's name. The docstring's first paragraph is its summary."""
    FAMILIES[canonical(build.__name__)] = build
    return build


def summary(name: str) -> str:
    return " ".join((FAMILIES[name].__doc__ or "").split("\n\n")[0].split())


def builder(call: Call) -> Family:
    """The family's function, with the checked arguments of a parsed spelling."""
    name = canonical(call.name)
    if name not in FAMILIES:
        raise unknown("family of games", call.name, FAMILIES)
    return partial(FAMILIES[name], **check_arguments(name, parameters_of(FAMILIES[name]), call.arguments))


def make_game(call: Call) -> Game:
    """The member of a family that a parsed spelling names."""
    built, name = builder(call)(), canonical(call.name)
    game = built if isinstance(built, Game) else Game(built)
    game.name = game.title = str(Call(name, call.arguments))
    game.description = summary(name)
    return game


def _shape(players: int | None, actions: int | tuple[int, ...]) -> tuple[int, ...]:
    shape = (actions,) * (players or 2) if isinstance(actions, int) else tuple(actions)
    if players not in (None, len(shape)):
        raise GamedynError(
            f"actions={list(shape)} is for {len(shape)} players, not {players}. Give one count per player."
        )
    check_size(shape)
    return shape


@family
def random(players: AnyPlayers = None, actions: Actions = 3, seed: Seed = 0) -> np.ndarray:
    """A generic game: independent payoffs, uniform between 0 and 1."""
    shape = _shape(players, actions)
    return draw(seed, methodcaller("random", (len(shape), *shape)))


@family
def zero_sum(actions: Actions = 3, seed: Seed = 0) -> np.ndarray:
    """Two players. The first has independent payoffs, uniform between -1 and 1, and the second pays them."""
    table = 2 * draw(seed, methodcaller("random", _shape(2, actions))) - 1
    return np.stack([table, -table], axis=-3)


@family
def correlated(
    players: AnyPlayers = None,
    actions: Actions = 3,
    correlation: Annotated[float, About("between any two players' payoffs", at_least=-1, at_most=1)] = 0.5,
    seed: Seed = 0,
) -> np.ndarray:
    """Standard normal payoffs, correlated within a profile: from zero-sum at -1/(K-1) to common at 1."""
    shape = _shape(players, actions)
    others = len(shape) - 1
    if 1 + others * correlation < 0:
        raise GamedynError(
            f"correlated: {len(shape)} players need a correlation of at least -1/{others}, not {correlation}."
        )
    noise = draw(seed, methodcaller("standard_normal", (len(shape), *shape)))
    mean = noise.mean(axis=-1 - len(shape), keepdims=True)
    return math.sqrt(1 - correlation) * (noise - mean) + math.sqrt(1 + others * correlation) * mean


@family
def potential(players: AnyPlayers = None, actions: Actions = 3, seed: Seed = 0) -> np.ndarray:
    """An exact potential game: a shared random table, plus terms that a player's own action cannot move."""
    shape = _shape(players, actions)
    # Nine decimals keep the sums exact, which the binary values of rounded sums would not be.
    scale, others = 10**9, [(*shape[:k], 1, *shape[k + 1 :]) for k in range(len(shape))]
    shared, *own = draw_integers(seed, 0, scale, [shape, *others])
    return np.stack([shared + term for term in own], axis=-1 - len(shape)) / scale


@family
def harmonic(players: AnyPlayers = None, actions: Actions = 3, seed: Seed = 0) -> np.ndarray:
    """A game with no potential part, in which incentives only circulate (Candogan et al., 2011)."""
    shape = _shape(players, actions)
    payoffs = np.zeros((len(shape), *np.shape(seed), *shape), dtype=np.int64)
    # Each pair bets on a table whose lines sum to 0, at stakes that make sum_k N_k u_k vanish.
    pairs = list(itertools.combinations(range(len(shape)), 2))
    for (j, k), bet in zip(pairs, draw_integers(seed, -(10**5), 10**5, [shape] * len(pairs)), strict=True):
        for axis in (j, k):
            bet -= np.roll(bet, 1, axis - len(shape))
        divisor = math.gcd(shape[j], shape[k])
        payoffs[j] += shape[k] // divisor * bet
        payoffs[k] -= shape[j] // divisor * bet
    return np.moveaxis(payoffs, 0, -1 - len(shape)) / 10**6


def _levels(players: int, lowest: int, highest: int) -> tuple[np.ndarray, list[range]]:
    """Every player's choice at every profile, of shape (K, N, ..., N), and the choices as action names."""
    shape = _shape(players, highest - lowest + 1)
    return np.indices(shape) + lowest, [range(lowest, highest + 1)] * players


def _weighted_sum(*terms: tuple[Any, np.ndarray], over: np.ndarray | int = 1) -> np.ndarray:
    """The exact sum of weight x table, divided by `over`. The weights are fractions and the tables whole."""
    denominator = math.lcm(*(weight.denominator for weight, _ in terms))
    multiple = math.lcm(*np.unique(over).tolist())
    largest = sum(math.ceil(abs(weight)) * max(1, int(np.abs(table).max())) for weight, table in terms)
    kind = np.int64 if largest * denominator * multiple < WHOLE_LIMIT else object
    total = sum(int(weight * denominator) * table.astype(kind) for weight, table in terms) * (
        multiple // over
    )
    if denominator * multiple == 1:
        return np.asarray(total)
    values, where = np.unique(total, return_inverse=True)
    exact = [Fraction(value, denominator * multiple) for value in values.tolist()]
    as_floats = largest < WHOLE_LIMIT and all(as_fraction(float(number)) == number for number in exact)
    return np.array(exact, dtype=float if as_floats else object)[where]


def _allocations(troops: int, fields: int) -> np.ndarray:
    slots = troops + fields - 1
    bars = [(-1, *chosen, slots) for chosen in itertools.combinations(range(slots), fields - 1)]
    return np.diff(bars) - 1


@family
def blotto(
    troops: Annotated[
        int | tuple[int, ...], About("of both colonels, or of each", at_least=1, at_most=10**6)
    ] = 5,
    fields: Annotated[int, About("number of battlefields", at_least=2, at_most=100)] = 3,
) -> Game:
    """Two colonels split their troops over fields. Each gets the fields won minus the fields lost."""
    armies: Sequence[int] = (troops, troops) if isinstance(troops, int) else troops
    if len(armies) != 2:
        raise GamedynError(f"blotto: troops must be one number or two, not {list(armies)}.")
    check_size([math.comb(army + fields - 1, fields - 1) for army in armies])
    first, second = (_allocations(army, fields) for army in armies)
    lead = sum(np.sign(first[:, None, field] - second[:, field]) for field in range(fields))
    names = [["-".join(map(str, split)) for split in splits.tolist()] for splits in (first, second)]
    return Game(np.stack([lead, -lead]), actions=names)


@family
def cournot(
    players: Players = 2,
    demand: Annotated[int, About("the price when nothing is made", at_least=1)] = 12,
    cost: Annotated[Fraction, About("of making one unit", at_least=0)] = Fraction(0),
) -> Game:
    """Firms make 0 to `demand` units and sell them at `demand` minus the total made, or at 0."""
    quantity, names = _levels(players, 0, demand)
    price = np.maximum(demand - quantity.sum(axis=0), 0)
    return Game(_weighted_sum((1, price * quantity), (-cost, quantity)), actions=names)


@family
def bertrand(
    players: Players = 2,
    demand: Annotated[int, About("units sold at a price of 0", at_least=1)] = 10,
    cost: Annotated[Fraction, About("of making one unit", at_least=0)] = Fraction(2),
) -> Game:
    """Firms set prices from 0 to `demand`. The cheapest share sales of `demand` minus their price."""
    price, names = _levels(players, 0, demand)
    cheapest = price == price.min(axis=0)
    sales = cheapest * (demand - price)
    return Game(_weighted_sum((1, price * sales), (-cost, sales), over=cheapest.sum(axis=0)), actions=names)


@family
def logit_pricing(
    players: Players = 2,
    prices: Annotated[int, About("how many prices a firm can set", at_least=2)] = 15,
    quality: Annotated[float, About("a product's appeal over buying nothing", at_least=0, at_most=1e6)] = 2,
    cost: Annotated[float, About("of making one unit", at_least=0)] = 1,
    differentiation: Annotated[float, About("spread of buyers' tastes", at_least=1e-6, at_most=1e6)] = 0.25,
) -> Game:
    """Firms set prices under logit demand, on an even grid from the Nash price to the monopoly price and a
    tenth of that range beyond each (Calvano et al., 2020)."""
    from scipy.optimize import brentq
    from scipy.special import softmax, wrightomega

    if cost > quality:
        raise GamedynError(f"logit-pricing: cost must be at most the quality, {quality:g}, not {cost:g}.")
    level, _ = _levels(players, 0, prices - 1)
    # The first-order conditions, for markups in units of the differentiation.
    surplus = (quality - cost) / differentiation
    nash = brentq(lambda markup: (markup - 1) * (math.exp(markup - surplus) + players - 1) - 1, 1, 3)
    monopoly = 1 + wrightomega(surplus - 1 + math.log(players))
    markups = nash + (monopoly - nash) * np.linspace(-0.1, 1.1, prices)
    # Each firm's rivals are sorted, so that rounding leaves the game exactly symmetric.
    first = np.concatenate([level[:1], np.sort(level[1:], axis=0)])
    demand = softmax([*(surplus - markups[first]), np.zeros(first.shape[1:])], axis=0)[0]
    profit = differentiation * markups[level[0]] * demand
    digits = 2 + max(0, -math.floor(math.log10(differentiation * (markups[1] - markups[0]))))
    names = [f"{price:.{digits}f}" for price in cost + differentiation * markups]
    return Game(np.stack([profit.swapaxes(0, k) for k in range(players)]), actions=[names] * players)


@family
def first_price_auction(
    values: Annotated[
        tuple[int, ...], About("each bidder's value for the item", at_least=0, at_most=MAX_PAYOFFS)
    ] = (5, 3),
) -> Game:
    """Bids run from 0 to the highest value. The highest bid wins and is paid; ties are drawn by lot."""
    if len(values) < 2:
        raise GamedynError(
            f"first-price-auction: give the values of two or more bidders, not {list(values)}."
        )
    bid, names = _levels(len(values), 0, max(values))
    highest = bid == bid.max(axis=0)
    surplus = np.stack([value - own for value, own in zip(values, bid, strict=True)])
    return Game(_weighted_sum((1, highest * surplus), over=highest.sum(axis=0)), actions=names)


@family
def travellers_dilemma(
    low: Annotated[int, About("lowest claim", at_least=0, at_most=10**9)] = 2,
    high: Annotated[int, About("highest claim", at_least=0)] = 100,
    reward: Annotated[Fraction, About("what the higher claimant pays the lower", at_least=0)] = Fraction(2),
) -> Game:
    """Two travellers each get the lower claim, and the greedier pays the other a reward (Basu, 1994)."""
    if high < low:
        raise GamedynError(f"travellers-dilemma: high must be at least low, {low}, not {high}.")
    claim, names = _levels(2, low, high)
    return Game(_weighted_sum((1, claim.min(axis=0)), (reward, np.sign(claim[::-1] - claim))), actions=names)


@family
def public_goods(
    players: Players = 3,
    endowment: Annotated[int, About("the most that a player can give", at_least=1)] = 2,
    multiplier: Annotated[Fraction, About("growth of the pot", at_least=0)] = Fraction(3, 2),
) -> Game:
    """Each player keeps what it does not give to a pot, which is multiplied and shared equally."""
    gift, names = _levels(players, 0, endowment)
    return Game(_weighted_sum((1, endowment - gift), (multiplier / players, gift.sum(axis=0))), actions=names)


@family
def minimum_effort(
    players: Players = 2,
    efforts: Annotated[int, About("highest effort", at_least=1)] = 7,
    cost: Annotated[Fraction, About("of one unit of effort", at_least=0)] = Fraction(1, 2),
) -> Game:
    """Each player earns the lowest effort in the group, less the cost of its own (Van Huyck et al., 1990)."""
    effort, names = _levels(players, 1, efforts)
    return Game(_weighted_sum((1, effort.min(axis=0)), (-cost, effort)), actions=names)


@family
def pricing(
    prices: Annotated[int, About("number of prices", at_least=2, at_most=1000)] = 5,
    cost: Annotated[Fraction, About("of a lost sale", at_least=0)] = Fraction(2),
) -> Game:
    """A seller sees only whether each customer buys, and loses what more it would pay (Example 5.2)."""
    (price, value), names = _levels(2, 1, prices)
    loss = _weighted_sum((1, (value - price) * (price <= value)), (cost, 1 * (price > value)), over=prices)
    feedback = {"Seller": 1 * (price <= value)}
    return Game([-loss, loss], ["Seller", "Customer"], names, feedback=feedback)


for _build in structured.FAMILIES:
    family(_build)
