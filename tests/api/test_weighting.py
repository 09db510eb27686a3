import numpy as np
import pytest

import laminet as ln
from benchmarks.trials import planted
from laminet.metrics import adjusted_rand

LABELS = np.arange(300) % 3


@pytest.mark.parametrize("unit", [1, 1e-4])
def test_communities_in_the_heaviest_ties_are_found_in_any_unit(unit):
    rng = np.random.default_rng(0)
    net = ln.Multiplex.from_matrices(
        [unit * planted.heavy_tie_layer(rng, LABELS) for _ in range(3)]
    )
    for fit in (ln.fit_memberships(net, 0), ln.transfer(net, 0)):
        assert fit.weighting == "capped"
        assert adjusted_rand(fit.communities, LABELS) > 0.95
    assert ln.fit_memberships(net.weigh_by("rank"), 0).weighting == "rank"
    assert ln.fit_memberships(net, 0, 3, "mixed-score").weighting == "rank"


@pytest.mark.parametrize("labels", [LABELS, np.arange(300)], ids=["communities", "none"])
def test_a_heavy_tail_keeps_its_ranks(labels):
    layer = planted.log_normal_layer(np.random.default_rng(1), labels, sigma=3)
    fit = ln.fit_memberships(ln.Multiplex.from_matrices([layer]))
    assert (fit.weighting, fit.n_communities) == ("rank", 3 if labels is LABELS else 1)
