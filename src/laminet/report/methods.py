"""The methods paragraph of a report, ready to go into a paper, with its references."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from laminet.report.text import in_words
from laminet.results.fit import FitRecord

_REFERENCES = {
    "He et al. (2026)": "He, Y., Qin, K. and Tang, H. (2026). Transfer learning for "
    "degree-corrected mixed membership network models. arXiv:2604.19152.",
    "Jin et al. (2024)": "Jin, J., Ke, Z. T. and Luo, S. (2024). Mixed membership estimation for "
    "social networks. Journal of Econometrics, 239(2), 105369.",
    "Noroozi and Pensky (2022)": "Noroozi, M. and Pensky, M. (2022). Sparse subspace clustering in "
    "diverse multiplex network model. arXiv:2206.07602.",
    "Pensky and Wang (2021)": "Pensky, M. and Wang, Y. (2021). Clustering of diverse multiplex "
    "networks. arXiv:2110.05308.",
}
_DCMM = "the degree-corrected mixed membership model, H = ΘΠPΠᵀΘ, as in Jin et al. (2024)"
_MODELS = {
    "memberships": f"The network was described by {_DCMM}.",
    "transfer": f"The target was described by {_DCMM}, and related networks served as sources, "
    "in the setting of He et al. (2026).",
    "clustering": "The layers were described by the diverse multiplex (DIMPLE) model of Pensky and "
    "Wang (2021): layers in a group share their communities, and each has its own block matrix.",
}
_TDCMM = (
    "The shared subspace was taken from the leading eigenvectors of {}, and the private subspace "
    "from the rest of the target. Mixed-SCORE was then run in their sum."
)
_WITHIN = "Each group's communities came from the sum of its squared layers, with bias removed."
_ESTIMATORS = {
    ("memberships", "mixed-score"): "It was fitted by Mixed-SCORE.",
    ("memberships", "auto"): "It was fitted by laminet's own estimator, not Mixed-SCORE: nodes "
    "were embedded by regularised eigenvectors, and their memberships are empirical Bayes "
    "estimates on a simplex.",
    ("transfer", "oracle"): f"It was fitted by oracle TDCMM. {_TDCMM.format('all the networks')}",
    ("transfer", "non-oracle"): "It was fitted by non-oracle TDCMM, which keeps the sources that "
    f"are close to the shared subspace. {_TDCMM.format('the target and the kept sources')}",
    ("transfer", "auto"): "It was fitted by laminet's own estimator, not TDCMM: the sources give a "
    "prior for each node's degree and position, which the target's edges update. Predictions "
    "blend that fit with the sources' own edges, by weights learnt on held-out pairs, and "
    "with a regression on counts of paths where those pairs favour one.",
    ("clustering", "ssc"): "Layers were grouped by sparse subspace clustering, following Noroozi "
    f"and Pensky (2022). {_WITHIN}",
    ("clustering", "spectral"): "Layers were grouped by spectral clustering of the overlaps of "
    f"their leading eigenvectors, as described in Noroozi and Pensky (2022). {_WITHIN}",
    ("clustering", "auto"): "It was fitted by laminet's own estimator, not that of Noroozi and "
    "Pensky (2022): layers were corrected for degrees, grouped in a basis pooled over all of "
    "them, and refined in turn with each group's subspace before nodes were given communities. "
    "Nodes that were absent from a layer were treated as unobserved.",
}


class Description(NamedTuple):
    paragraph: str
    references: list[str]


def describe(task: str, fit: FitRecord, sizes: Mapping[str, Any]) -> Description:
    """`sizes` has the value of each size, or None for one that the method does not have."""
    settings, version = fit.settings, fit.versions["laminet"]
    sentences = [_MODELS[task], _ESTIMATORS[task, settings["method"]]]
    for name, value in sizes.items():
        if value is not None:
            how = "chosen from the data" if name in fit.evidence else "set in advance"
            text = f"{value:.3g}" if isinstance(value, float) else value
            sentences.append(f"The {in_words(name).lower()} was {text}, {how}.")
    if resamples := settings.get("n_resamples"):
        sentences.append(f"Intervals and stability come from {resamples:,} resamples.")
    sentences.append(f"The software was laminet {version}, with seed {settings['seed']}.")
    paragraph = " ".join(sentences)
    return Description(paragraph, [text for key, text in _REFERENCES.items() if key in paragraph])
