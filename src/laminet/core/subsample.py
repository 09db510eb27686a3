"""Subsamples of layers, on which a finding should recur."""

import numpy as np

N_SUBSAMPLES = 12


def subsamples(n_layers: int, size: int) -> list[np.ndarray]:
    """Each layer is left out about equally often.

    The design is fixed, so that a close call does not turn on the seed.
    """
    rng, n_turns = np.random.default_rng(0), max(n_layers // max(n_layers - size, 1), 2)
    n_turns = min(n_turns, 4)
    orders = [rng.permutation(n_layers) for _ in range(N_SUBSAMPLES // n_turns)]
    turns = [n_layers * turn // n_turns for turn in range(n_turns)]
    return [np.sort(np.roll(order, turn)[:size]) for order in orders for turn in turns]


def halves(n_layers: int) -> list[np.ndarray]:
    """A fit to half varies about the whole fit as much as that varies about the truth."""
    return subsamples(n_layers, n_layers // 2) if n_layers > 1 else []
