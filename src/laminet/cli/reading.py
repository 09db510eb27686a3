"""The options with which every command reads and prepares a network."""

import atexit
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from laminet.cli.options import split_names
from laminet.errors import LaminetError

if TYPE_CHECKING:
    from laminet.io.options import Options
    from laminet.network.multiplex import Multiplex
    from laminet.network.place import Place

_Text = str | None
_Texts = list[str] | None
_CONNECTING_SECONDS = 10


def _option(metavar: str, words: str) -> Any:
    return Option(metavar=metavar, help=words, show_default=False)


@dataclass(frozen=True)
class Reading:
    files: Annotated[
        list[str], Argument(metavar="FILE", help="Files, a folder or a quoted pattern.")
    ]

    layer_column: Annotated[
        _Texts, _option("NAME", "The column that names the layer, or none. Several combine.")
    ] = None
    from_column: Annotated[_Text, _option("NAME", "The column of an edge's first end.")] = None
    to_column: Annotated[_Text, _option("NAME", "The column of its second end.")] = None
    weight_column: Annotated[
        _Texts, _option("NAME", "The column of weights, or none. Several are a layer each.")
    ] = None
    where: Annotated[
        _Texts, _option("CONDITION", "Keep rows such as 'year>=2000' or 'partner!=World,EU'.")
    ] = None
    time_column: Annotated[_Text, _option("NAME", "The column that --time-bin divides.")] = None
    time_bin: Annotated[
        _Text, _option("LENGTH", "A layer for each 20min, day, month and so on, or a number.")
    ] = None
    date_format: Annotated[_Text, _option("FORMAT", "How dates are written: %d/%m/%Y.")] = None
    header: Annotated[
        bool | None, Option(help="Whether the first row names the columns.", show_default=False)
    ] = None
    separator: Annotated[_Text, _option("CHARACTER", "Between cells; also tab or space.")] = None
    decimal: Annotated[_Text, _option("MARK", "The decimal mark: . or ,")] = None
    encoding: Annotated[_Text, _option("NAME", "If not UTF-8, UTF-16 or Windows-1252.")] = None
    sheet: Annotated[_Text, _option("NAME", "The one sheet of a workbook to read.")] = None
    layer_axis: Annotated[int | None, _option("0|2", "The axis of an array's layers.")] = None
    variables: Annotated[
        _Texts, _option("NAMES", "Which variables of a .mat, .npz or R file, such as 'aal_*'.")
    ] = None
    absent: Annotated[
        str, _option("isolated|unobserved", "What a node is in a layer that does not list it.")
    ] = "isolated"

    node_attributes: Annotated[_Text, _option("FILE", "A table with a row for each node.")] = None
    layer_attributes: Annotated[_Text, _option("FILE", "One with a row for each layer.")] = None
    nodes: Annotated[_Texts, _option("NAMES", "Keep only these nodes.")] = None
    layers: Annotated[_Texts, _option("NAMES", "Keep only these layers.")] = None
    drop_nodes: Annotated[_Texts, _option("NAMES", "Leave out these nodes.")] = None
    drop_layers: Annotated[_Texts, _option("NAMES", "Leave out these layers.")] = None

    negative: Annotated[
        _Text, _option("positive|absolute", "Keep positive weights, or take absolute values.")
    ] = None
    symmetrize: Annotated[
        _Text, _option("max|sum|min", "How a pair's two weights become one. The default is max.")
    ] = None
    top_k: Annotated[int | None, _option("K", "Keep each node's K heaviest partners.")] = None
    mutual: Annotated[
        bool, Option("--mutual", help="With --top-k: both ends must keep an edge.")
    ] = False
    both_directions: Annotated[
        bool, Option("--both-directions", help="With --top-k: both outgoing and incoming.")
    ] = False
    density: Annotated[float | None, _option("SHARE", "Keep this share of pairs.")] = None
    threshold: Annotated[float | None, _option("WEIGHT", "Keep edges this heavy.")] = None
    weighting: Annotated[
        _Text,
        _option("auto|rank|capped|log|linear", "How methods see weights. auto: ranked or capped."),
    ] = None

    threads: Annotated[int | None, _option("N", "Use at most N threads.")] = None
    scheduler: Annotated[_Text, _option("ADDRESS", "Keep layers on this Dask cluster.")] = None

    def network(self, place: "Place | None" = None) -> "Multiplex":
        """The network as the options describe it, on the cluster if one is named."""
        from laminet.io.reading import read_into, with_attributes
        from laminet.linalg.threads import set_threads

        self._check()
        if self.threads is not None:
            set_threads(self.threads)
        options = self._options()
        net = read_into(self.files, options, _workers(self.scheduler) if self.scheduler else place)
        net = with_attributes(net, self.node_attributes, self.layer_attributes)
        return self._prepared(self._chosen(net))

    @property
    def _binarizes(self) -> bool:
        rules = self.top_k, self.density, self.threshold
        return any(rule is not None for rule in rules)

    def _check(self) -> None:
        """Refuse an option that another would leave with nothing to do."""
        if (self.mutual or self.both_directions) and self.top_k is None:
            raise LaminetError("--mutual and --both-directions need --top-k.")
        if self.both_directions and self.symmetrize:
            raise LaminetError("--both-directions needs directed layers; leave out --symmetrize.")
        if self.weighting and self._binarizes:
            raise LaminetError(
                "--top-k, --density and --threshold leave no weights for --weighting."
            )

    def _options(self) -> "Options":
        from laminet.io.options import Options

        values = {field.name: getattr(self, field.name) for field in fields(Options)}
        for name in ("layer_column", "weight_column"):
            is_none = [own.lower() for own in values[name] or ()] in (["none"], ["false"])
            values[name] = False if is_none else values[name] or None
        values |= {"where": self.where or None, "variables": self.variables or None}
        return Options(**values)

    def _chosen(self, net: "Multiplex") -> "Multiplex":
        for change, nodes, layers in (
            (type(net).select, self.nodes, self.layers),
            (type(net).drop, self.drop_nodes, self.drop_layers),
        ):
            if nodes or layers:
                net = change(net, nodes=_names(nodes, net.nodes), layers=_names(layers, net.layers))
        return net

    def _prepared(self, net: "Multiplex") -> "Multiplex":
        if self.negative is not None:
            net = net.nonnegative(self.negative)
        if self.symmetrize is not None:
            net = net.symmetrize(self.symmetrize)
        if self._binarizes:
            rules = self.top_k, self.density, self.threshold
            net = net.binarize(*rules, mutual=self.mutual, both_directions=self.both_directions)
        return net if self.weighting is None else net.weigh_by(self.weighting)


def _names(values: _Texts, known: Any) -> list[str] | None:
    """A value is a list of names between commas, unless it is itself a name."""
    lists = ([value] if value in known else split_names([value]) for value in values or ())
    return [name for own in lists for name in own] if values else None


def _workers(address: str) -> "Place":
    try:
        from distributed import Client
    except ImportError:
        raise LaminetError("--scheduler needs Dask: pip install 'dask[distributed]'.") from None
    from laminet.network.workers import Workers

    try:
        client = Client(address, timeout=_CONNECTING_SECONDS)
    except (OSError, ValueError):
        raise LaminetError(
            f"No Dask scheduler answers at {address!r}; check the address."
        ) from None
    atexit.register(client.close)
    return Workers(client)
