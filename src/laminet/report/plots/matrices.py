"""Square matrices with rows in the order of their labels: adjacency, and layer affinity."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.ticker import MaxNLocator

from laminet.network.names import plural
from laminet.report.edges import Edges
from laminet.report.plots import style
from laminet.report.plots.ordering import Bands

_MOST_BANDS, _FEWEST_BANDS = 400, 40
_EDGES_PER_CELL = 12
_PIXELS = 1_200


def plot_adjacency(edges: Edges, labels: pd.Series, order: Any, target: style.Target) -> Axes:
    """Within a community, nodes go by falling `order`."""
    # Where cells hold many nodes they are made large enough that their shade is not mere noise.
    most = np.clip(np.sqrt(2 * edges.upper.nnz / _EDGES_PER_CELL), _FEWEST_BANDS, _MOST_BANDS / 2)
    bands = _bands(labels, order, _MOST_BANDS if len(labels) <= _MOST_BANDS else int(most))
    band, count = bands.of_rows(), len(bands.sizes)
    cells = np.repeat(band, np.diff(edges.upper.indptr)) * count + band[edges.upper.indices]
    totals = np.bincount(cells, edges.upper.data, count**2).reshape(count, count)
    n_pairs = np.outer(bands.sizes, bands.sizes) - np.diag(bands.sizes)
    means = (totals + totals.T) / np.maximum(n_pairs, 1)
    is_single = count == len(labels) and edges.n_layers == 1
    meaning = "weight, as prepared" if edges.weighted else "share of pairs linked"
    meaning = f"mean {meaning}" if edges.weighted and not is_single else meaning
    ax = _matrix(target, means, bands, labels.index, ("node", "community"), "Blues")
    if edges.weighted or not is_single:
        _scale(ax, meaning.capitalize())
    return ax


def plot_affinity(affinity: pd.DataFrame, groups: pd.Series, target: style.Target) -> Axes:
    """Within a group, layers that are named keep their order; else the most typical come first."""
    values, labels = np.nan_to_num(affinity.to_numpy(float)), groups.to_numpy(int, na_value=-1)
    np.fill_diagonal(values, 0)
    typical = values.sum(axis=1, where=labels[:, None] == labels) * (len(labels) > style.MOST_NAMED)
    bands = _bands(groups, typical, _MOST_BANDS)
    means = bands.means(bands.means(values).T)
    np.fill_diagonal(means, np.diag(means) * bands.sizes / np.maximum(bands.sizes - 1, 1))
    ax = _matrix(target, means, bands, groups.index, ("layer", "group"), "Purples")
    _scale(ax, "Affinity")
    return ax


def _for_contrast(values: np.ndarray, bands: Bands) -> Normalize:
    """A scale over the range that the cells have, stretched at the low end if most lie there."""
    cells, ceiling = values[~np.diag(bands.sizes == 1)], _ceiling(values)
    floor, middle = np.quantile(cells, [0.01, 0.5]).clip(0) if len(cells) else (0, 0)
    return PowerNorm(0.5 if middle < ceiling / 5 else 1, floor if floor < ceiling else 0, ceiling)


def _bands(labels: pd.Series, order: Any, most: int) -> Bands:
    return Bands.of(labels.to_numpy(int, na_value=-1), np.nan_to_num(np.asarray(order)), most)


def _ceiling(values: np.ndarray) -> float:
    """The top of the scale, which a few extreme cells must not set."""
    positive = values[values > 0]
    return float(np.quantile(positive, 0.995, method="higher")) if len(positive) else 1.0


def _matrix(
    target: style.Target,
    values: np.ndarray,
    bands: Bands,
    names: pd.Index,
    words: tuple[str, str],
    shades: str,
) -> Axes:
    """`words` says what a row is, and what its label is."""
    size = len(names)
    is_named = size <= style.MOST_NAMED
    side = max(4.4, 0.7 + 0.11 * size) if is_named else 4.4
    ax = style.axes(target, side + 1.1 + style.room_for(names), side)
    # An image has equal cells, so bands of unequal size are spread over pixels.
    n_pixels = size if len(values) == size else min(size, _PIXELS)
    pixels = np.searchsorted(bands.edges, (np.arange(n_pixels) + 0.5) * size / n_pixels) - 1
    image = values[np.ix_(pixels, pixels)].astype(np.float32)
    norm = _for_contrast(values, bands)
    ax.imshow(image, shades, norm, extent=(0, size, size, 0), interpolation="none")
    lines: dict[str, Any] = {
        "colors": style.INK,
        "linewidth": np.interp(len(bands.labels), [11, 12, 60], [0.6, 0.2, 0]),
    }
    ax.hlines(bands.bounds[1:-1], 0, size, **lines)
    ax.vlines(bands.bounds[1:-1], 0, size, **lines)
    ax.set_xticks(*bands.ticks(14), fontsize=style.SMALL)
    ax.set_xlabel(words[1].capitalize(), fontsize=style.NORMAL)
    ax.tick_params(length=0)
    if is_named:
        style.name_rows(ax, names[bands.order], np.arange(size) + 0.5)
    else:
        middles, texts = bands.ticks(22)
        style.name_rows(ax, texts, middles)
        ax.set_ylabel(plural(size, words[0]), fontsize=style.NORMAL)
    return ax


def _scale(ax: Axes, label: str) -> None:
    style.colour_bar(ax, ax.images[-1], label, ticks=MaxNLocator(4))
