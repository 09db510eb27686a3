"""Whether two groups of layers have different communities, by the evidence of their block models.

Each group keeps its own degrees, roster and block matrices under either answer, and noise that its
layers repeat counts once. So only who belongs with whom can keep two groups apart.
"""

from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from laminet.core.blocks.evidence import naming_cost
from laminet.core.blocks.fitting import path_from, refined
from laminet.core.blocks.model import BlockModel, Partition
from laminet.core.repeats import multiplicities
from laminet.estimators.clustering.counting import Count
from laminet.estimators.clustering.subspace import FIRST_STEPS

# A log Bayes factor of 3 is strong evidence, on the scale of Kass and Raftery (1995).
_STRONG = 3


def evidence_apart(first: Count, second: Count, union: Count) -> float:
    """The log Bayes factor of a partition for each group, against one for both.

    The two partitions may be unrelated, or one may be the other with some nodes moved.
    """
    models = [
        replace(
            own.group.model, multiplicity=multiplicities(own.group.sketches, other.group.sketches)
        )
        for own, other in ((first, second), (second, first))
    ]
    both = replace(models[0], beside=models[1])
    owns = list(zip(models, (first.partition, second.partition), strict=True))
    starts = [
        refined(both, each.partition, FIRST_STEPS, spare=True) for each in (first, second, union)
    ]
    most = max(first.partition.count, second.partition.count)
    shared = max(_shared_evidence(models, each, may_cross=each.count > most) for each in starts)
    # Evidence cannot exceed the gain in likelihood over either group's own partition.
    gains = [sum(_gain(*each, start) for each in owns) for start in starts[:2]]
    unrelated = min(sum(_evidence(*each) for each in owns) - shared, *gains)
    finest = refined(both, union.finest, spare=True).hardened()
    moved = sum(_evidence_of_moves(model, finest) for model in models)
    # The layers were picked for being alike, which finds as much as it takes to name them.
    counts = np.array([len(each.layers) for each in models])
    repeats = np.concatenate([each.multiplicity for each in models]).mean()
    return max(unrelated - naming_cost(counts), moved - _STRONG - naming_cost(counts) / repeats)


def _evidence_of_moves(model: BlockModel, shared: Partition) -> float:
    """That a share ε of the nodes have other communities here, at the best ε."""
    logs = model.log_likelihoods(shared).astype(np.float64)[
        is_placed := (model.degrees > 0) & (shared.labels >= 0)
    ]
    own = np.take_along_axis(logs, shared.labels[is_placed, None], axis=1)[:, 0]
    sizes = shared.shares.sum(axis=0)
    elsewhere = logsumexp(logs, axis=1, b=sizes / sizes.sum()) - own
    shares = np.geomspace(1 / (len(own) + 1), 0.5, 10)[:, None]
    return float(np.logaddexp(np.log1p(-shares), np.log(shares) + elsewhere).sum(axis=1).max())


def _shared_evidence(models: list[BlockModel], partition: Partition, may_cross: bool) -> float:
    """One group's layers may show the communities more strongly than the other's. But a finer
    partition than either has must pay for its rates in all layers, or any two partitions would
    pass for one by crossing their communities."""
    together = _evidence(replace(models[0], beside=models[1]), partition)
    if may_cross:
        return together
    gains = sum(path_from(model, model.own(partition)).gains.sum() for model in models)
    return max(together, gains - naming_cost(partition.hardened().shares.sum(axis=0)))


def _gain(model: BlockModel, own: Partition, shared: Partition) -> float:
    """The log-likelihood ratio, in units of the noise that the group's own partition leaves."""
    totals = [model.totals(each.hardened()) for each in (own, shared)]
    return float(
        np.sum((totals[0].log_likelihoods - totals[1].log_likelihoods) / totals[0].dispersion)
    )


def _evidence(model: BlockModel, partition: Partition) -> float:
    return float(path_from(model, partition).evidence.max()) if partition.count > 1 else 0.0
