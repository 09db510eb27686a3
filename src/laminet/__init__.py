"""Communities in many networks on the same nodes.

Names are imported on first use, so that `import laminet` and `laminet --help` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from laminet.errors import LaminetError
from laminet.version import __version__

if TYPE_CHECKING:
    from laminet import datasets, metrics, simulate
    from laminet.api.clusters import cluster_layers
    from laminet.api.fits.clusters import LayerClustering
    from laminet.api.fits.memberships import MembershipFit
    from laminet.api.fits.summary import SourceSummary
    from laminet.api.fits.transfer import TransferFit
    from laminet.api.loading import load
    from laminet.api.memberships import fit_memberships
    from laminet.api.summary import summarize
    from laminet.api.transfer import transfer
    from laminet.io.converting import convert
    from laminet.io.inspection import inspect
    from laminet.io.reading import read
    from laminet.linalg.threads import set_threads
    from laminet.network.multiplex import Multiplex

_HOMES = {
    "Multiplex": "network.multiplex",
    "LayerClustering": "api.fits.clusters",
    "MembershipFit": "api.fits.memberships",
    "SourceSummary": "api.fits.summary",
    "summarize": "api.summary",
    "TransferFit": "api.fits.transfer",
    "cluster_layers": "api.clusters",
    "convert": "io.converting",
    "fit_memberships": "api.memberships",
    "inspect": "io.inspection",
    "load": "api.loading",
    "read": "io.reading",
    "set_threads": "linalg.threads",
    "transfer": "api.transfer",
}
_MODULES = ("datasets", "metrics", "simulate")

__all__ = [
    "LaminetError",
    "LayerClustering",
    "MembershipFit",
    "Multiplex",
    "SourceSummary",
    "TransferFit",
    "__version__",
    "cluster_layers",
    "convert",
    "datasets",
    "fit_memberships",
    "inspect",
    "load",
    "metrics",
    "read",
    "set_threads",
    "simulate",
    "summarize",
    "transfer",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"laminet.{name}")
    if name in _HOMES:
        return getattr(import_module(f"laminet.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'laminet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
