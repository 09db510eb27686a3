"""Real networks, and which part of each is set aside.

Defaults are developed on the open part. The rest is judged only with `--set-aside`, to show
whether a gain holds on data that did not suggest it. Each pair below is (open, set aside).
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform

import laminet as ln
from benchmarks.trials.planted import from_edges

LABELLED = (
    ("karate", "football", "cora", "cora_ml", "eu_core", "news_2cl1", "news_5cl1"),
    ("cora_hci", "cora_db", "news_3cl1"),
)
HNU_SUBJECTS = (range(10), range(10, 15))
COBRE_SUBJECTS = (range(44), range(44, 74))
MANUFACTURING_YEARS = (range(1995, 2001), range(2001, 2007))
UN_TARGETS = ((1955,), (1950, 1962))
ALLIANCE_YEARS = (range(1815, 2006), range(2006, 2019))
EXAMPLE_YEARS = ((2021, 2007, 2016, 2001), (1998, 2006, 2014, 2019))
# Layers by position, each with enough edges for a fifth of them to be worth scoring.
LINK_TARGETS = {
    "aucs": ((3, 1, 2), (4, 0)),
    "eu_air": ((0, 1, 5, 4), (2, 25, 7, 14)),
    "fao": ((3, 20, 13, 6), (4, 11, 28, 33)),
}
_LINK_FILES = {
    "aucs": "aucs/aucs.mpx",
    "eu_air": "eu_air/EUAirTransportation_multiplex.edges",
    "fao": "fao/fao_trade_multiplex.edges.gz",
}
NATO = ("USA", "CAN", "UKG", "FRN", "GFR", "ITA", "NTH", "BEL", "LUX", "NOR", "DEN", "ICE", "POR")
WARSAW_PACT = ("RUS", "POL", "GDR", "CZE", "HUN", "ROM", "BUL")


def labelled_graph(data: Path, name: str) -> tuple[sparse.csr_array, np.ndarray]:
    edges = pd.read_csv(data / f"labelled/more/{name}_edges.csv.gz")
    labels = pd.read_csv(data / f"labelled/more/{name}_labels.csv.gz", index_col="node")["label"]
    ends = np.array([labels.index.get_indexer(edges[end]) for end in ("from", "to")])
    return from_edges(ends, len(labels)), labels.to_numpy()


def rescans(data: Path, subjects: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The scans of these subjects, less those model-labelled as aberrant, and whose each is."""
    scans = pd.read_csv(data / "hnu1/layers.csv")
    owners = pd.factorize(scans["subject"])[0]
    kept = np.isin(owners, subjects) & ~scans["aberrant"].to_numpy()
    with np.load(data / "hnu1/scans.npz") as arrays:
        return arrays["A"][kept].astype(float), owners[kept]


def mice(data: Path) -> tuple[ln.Multiplex, np.ndarray]:
    """The connectomes, and the genotype of each."""
    net = ln.read(data / "mice/edgelists")
    genotypes = pd.read_csv(data / "mice/participants.csv", index_col=0)["genotype"]
    return net, genotypes[[name.split("_")[0] for name in net.layers]].to_numpy()


def cobre(data: Path, subjects: list[int]) -> ln.Multiplex:
    """The positive correlations of these subjects."""
    with np.load(data / "cobre/controls.npz") as arrays:
        correlations = arrays["upper_x100"][subjects] / 100
    return ln.Multiplex.from_matrices([squareform(each.clip(0)) for each in correlations])


@cache
def un_votes(data: Path) -> tuple[ln.Multiplex, pd.DataFrame]:
    """Agreement in votes, and years by states: who was a member."""
    edges = pd.read_csv(data / "un_votes/edges.csv.gz")
    listed = edges.melt("layer", ["from", "to"], value_name="state").drop_duplicates()
    return ln.read(edges), pd.crosstab(listed["layer"], listed["state"]) > 0


def manufacturing(data: Path, years: list[int]) -> tuple[ln.Multiplex, pd.Series]:
    """Trade in these years, and the model-labelled region of the countries that have one."""
    regions = pd.read_csv(data / "manufacturing/regions.csv", index_col="node")["region"]
    return _in_years(data / "manufacturing/edges.csv.gz", years), regions.dropna()


def alliances(data: Path, years: list[int]) -> ln.Multiplex:
    return _in_years(data / "conflict/alliances.csv.gz", years)


def link_network(data: Path, name: str) -> ln.Multiplex:
    return ln.read(data / _LINK_FILES[name]).binarize(threshold=1)


def _in_years(path: Path, years: list[int]) -> ln.Multiplex:
    edges = pd.read_csv(path)
    return ln.read(edges[edges["layer"].isin(years)])
