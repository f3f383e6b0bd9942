"""One-to-one matching, from the odds of each pair against both being unmatched."""

import numpy as np
from scipy.optimize import linear_sum_assignment

_ROUNDS = 3


def best_pairs(odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns of the likeliest matching."""
    rows, columns = linear_sum_assignment(np.log(np.maximum(odds, 1)), maximize=True)
    worthwhile = odds[rows, columns] > 1
    return rows[worthwhile], columns[worthwhile]


def marginals(odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each pair, and the log of the total odds of all matchings. Leading axes are a batch.

    This is belief propagation (Williams and Lau, 2014), and the total is Bethe's estimate.
    """
    claims = odds
    for _ in range(_ROUNDS):
        wanted = odds / (1 + np.maximum(claims.sum(axis=-1, keepdims=True) - claims, 0))
        demand = wanted.sum(axis=-2, keepdims=True)
        free = 1 / (1 + np.maximum(demand - wanted, 0))
        claims = odds * free
    total = 1 + claims.sum(axis=-1, keepdims=True)
    both = (-2, -1)
    return claims / total, np.log(total).sum(both) + np.log1p(demand).sum(both) - np.log1p(wanted * free).sum(both)


def allow_for_swaps(shares: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Belief propagation all but ignores that two rows could exchange their columns. This puts that back."""
    own = shares.argmax(axis=-1)[..., None]
    held = np.take_along_axis(shares, own, axis=-1)
    is_own = np.arange(odds.shape[-1]) == own
    # At [i, k]: the odds of row i in row k's column, over those in its own.
    ratio = (odds @ is_own.swapaxes(-1, -2)) / (np.take_along_axis(odds, own, axis=-1) + 1e-300)
    swaps = np.minimum(ratio * ratio.swapaxes(-1, -2), 1) * held.swapaxes(-1, -2) * (own != own.swapaxes(-1, -2))
    moved = held * swaps / (1 + swaps.sum(axis=-1, keepdims=True))
    return shares + moved @ is_own - moved.sum(axis=-1, keepdims=True) * is_own
