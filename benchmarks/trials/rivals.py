"""What a researcher would do instead, in a few lines of igraph or scikit-learn."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

_FEATURE_FOLDS = 10


def leiden(layer: Any, seed: int) -> np.ndarray:
    """Weighted modularity, iterated until it settles."""
    found = _graph(layer, seed).community_leiden("modularity", "weight", n_iterations=-1)
    return np.array(found.membership)


def infomap(layer: Any, seed: int) -> np.ndarray:
    return np.array(_graph(layer, seed).community_infomap("weight", trials=3).membership)


def _graph(layer: Any, seed: int) -> Any:
    # igraph is an optional extra, and the rows with no such rival run without it.
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    upper = sparse.triu(sparse.coo_array(layer), 1)
    edges = np.transpose(upper.coords).tolist()
    return igraph.Graph(upper.shape[0], edges, edge_attrs={"weight": upper.data.tolist()})


def ward_and_silhouette(layers: Sequence[np.ndarray]) -> np.ndarray:
    """Ward's tree of the layers' log weights, cut where the mean silhouette is highest."""
    distances = pdist(np.log1p(_edge_vectors(layers)))
    cuts = cut_tree(ward(distances), range(2, len(layers) // 2 + 1)).T
    square = squareform(distances)
    return max(cuts, key=lambda labels: silhouette_score(square, labels, metric="precomputed"))


def k_means(layers: Sequence[np.ndarray], n_sets: int, seed: int) -> np.ndarray:
    with threadpool_limits(1):
        return KMeans(n_sets, n_init=10, random_state=seed).fit_predict(_edge_vectors(layers))


def _edge_vectors(layers: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([squareform(layer, checks=False) for layer in layers])


def nearby_mean(layers: dict[int, np.ndarray], year: int) -> np.ndarray:
    """The mean of the other years within two."""
    return np.mean([layer for other, layer in layers.items() if 0 < abs(other - year) <= 2], axis=0)


def boosted_links(
    target: np.ndarray, sources: np.ndarray, hidden: np.ndarray, seed: int
) -> np.ndarray:
    """Gradient boosting's probability for the hidden pairs of a target.

    The target, each row of `sources` and the mask `hidden` list the pairs as `squareform` does.
    The features of a training pair come from the target without that pair's fold, as a hidden
    pair's come from a target without it. Predictions are averaged over the same folds.
    """
    visible = np.where(hidden, 0.0, target)
    folds = np.random.default_rng(seed).integers(_FEATURE_FOLDS, size=len(target))
    totals, pooled = sources.sum(axis=1), sources.mean(axis=0)
    lent = np.column_stack([sources.T, pooled, _path_features(pooled)]).astype(np.float32)
    training, labels, queries = [], [], []
    for fold in range(_FEATURE_FOLDS):
        held = (folds == fold) & ~hidden
        rest = np.where(held, 0, visible)
        # Sources count in `alike` by a power of their cosine with the target.
        likeness = (sources @ rest) ** 2 / np.maximum(totals * rest.sum(), 1)
        alike = likeness**2 @ sources / max(np.sum(likeness**2), 1e-12)
        own = np.column_stack([alike, _path_features(rest)]).astype(np.float32)
        training.append(np.hstack([own[held], lent[held]]))
        labels.append(visible[held])
        queries.append(own[hidden])
    model = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=150,
        max_leaf_nodes=12,
        l2_regularization=5,
        max_features=0.3,
        early_stopping=False,
        random_state=seed,
    )
    with threadpool_limits(1):
        model.fit(np.vstack(training), np.concatenate(labels))
        guesses = [model.predict_proba(np.hstack([own, lent[hidden]]))[:, 1] for own in queries]
    return np.mean(guesses, axis=0)


def _path_features(pairs: np.ndarray) -> np.ndarray:
    """For each pair: its ends' degrees, and its paths of length 2 and 3, plain and normalised."""
    layer = squareform(pairs)
    degrees = layer.sum(axis=1)
    damped = layer / np.sqrt(np.outer(degrees + 1, degrees + 1))
    features = [each.outer(degrees, degrees) for each in (np.minimum, np.maximum, np.multiply)]
    for steps in (layer, damped):
        two_steps = steps @ steps
        features += [two_steps, two_steps @ steps]
    return _edge_vectors(features).T
