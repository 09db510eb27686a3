"""The record that a transfer predicts from: made, given its sources' edges, and reordered."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from laminet.core.dcmm import Dcmm
from laminet.core.factors import Factors
from laminet.estimators.transfer.blend import Fits, Weights, floor_for, low_rank_part
from laminet.estimators.transfer.degrees import degrees_in
from laminet.estimators.transfer.expectation import Expectation
from laminet.estimators.transfer.sources import Sources, summed_layer
from laminet.network.layer import Layer
from laminet.network.stack import Stack
from laminet.network.unobserved import renumbered
from laminet.papers.tdcmm.method import Source
from laminet.results.blend import Blend, EdgeWeights


def assemble(
    fits: Fits[Factors], sources: Sources, weights: Weights, ratios: np.ndarray, scales: np.ndarray
) -> Blend:
    """The weighted sum, with each node's row and column times its `scales`."""
    terms, edges = [(1.0, low_rank_part(fits, weights, sources.covered))], weights.edges.copy()
    used = np.flatnonzero(edges)
    for at, summary in zip(used, sources.stack.select(used).map(_summary), strict=True):
        if summary is not None:
            terms.append((edges[at] * ratios[at], summary))
            edges[at] = 0
    smooth, own = Factors.sum(terms).scaled(scales), fits.borrowed
    blend = Blend(smooth.core.diagonal().copy(), smooth.left)
    if not edges.any():
        return blend
    covered = sources.covered[edges > 0].T
    record = EdgeWeights(edges, ratios, covered, own.core.diagonal().copy(), own.left, scales)
    return with_edges(replace(blend, edge_weights=record), sources.stack)


def blend_of(model: Dcmm) -> Blend:
    """ΘΠPΠᵀΘ and a floor."""
    degrees = np.maximum(degrees_in(model.factors, np.ones(len(model.degrees))), model.degrees**2)
    return replace(Expectation.of(model).blend, floor=floor_for(degrees))


def with_edges(blend: Blend, sources: Stack[Source]) -> Blend:
    """The blend with the parts that are never saved. `sources` are on the blend's own rows."""
    if (record := blend.edge_weights) is not None:
        used = np.flatnonzero(record.weights)
        each = record.weights[used], record.ratios[used], record.covered.T
        stand_in = Factors.symmetric(record.vectors, record.values)
        total = sources.select(used).sum(_edges, *each, stand_in=stand_in)
        total = csr_array(total.multiply(record.scales).multiply(record.scales[:, None]))
        blend = replace(blend, lasting=Layer.of(total.astype(np.float32), symmetric=False))
    if (model := blend.regression) is not None:
        mean, alike = (summed_layer(sources, each) for each in (model.equal, model.view.alike))
        blend = replace(blend, regression=replace(model, mean=mean, alike=alike))
    return blend


def reordered(blend: Blend, rows: np.ndarray) -> Blend:
    """With what was row `rows[i]` as row i."""

    def moved(layer: Layer | None) -> Layer | None:
        return layer and renumbered(layer, np.argsort(rows), len(rows))

    record, model = blend.edge_weights, blend.regression
    if record is not None:
        by_node = {name: getattr(record, name)[rows] for name in ("covered", "vectors", "scales")}
        record = replace(record, **by_node)
    if model is not None:
        view = replace(model.view, expected=model.view.expected[rows])
        model = replace(model, view=view, mean=moved(model.mean), alike=moved(model.alike))
    floor = None if blend.floor is None else blend.floor[rows]
    return Blend(
        blend.values, blend.vectors[rows], None, moved(blend.lasting), record, floor, model
    )


def _edges(
    source: Source, weight: float, ratio: float, covered: np.ndarray, stand_in: Factors
) -> csr_array:
    assert isinstance(source, Layer)
    upper = source.keeping(source.rows() < source.indices).matrix(np.float32)
    upper.data *= weight * ratio
    gaps = tuple(source.missing_pairs[covered[source.missing_pairs].all(axis=1)].T)
    if len(gaps[0]) == 0:
        return upper
    guesses = (weight * stand_in.entries(*gaps)).astype(np.float32)
    return upper + csr_array((guesses, gaps), shape=source.shape)


def _summary(source: Source) -> Factors | None:
    return None if isinstance(source, Layer) else Factors.symmetric(source.vectors, source.values)
