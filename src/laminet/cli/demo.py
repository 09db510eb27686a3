from collections.abc import Iterable
from pathlib import Path
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Annotated

import laminet as ln
from laminet.cli.console import showing_progress
from laminet.cli.options import out_option

if TYPE_CHECKING:
    from laminet.api.fits.base import Fit

_YEAR, _BLOCS = "2021", 3
_DENSITY, _PRODUCT_GROUPS, _PRODUCT_BLOCS = 0.2, 2, 4
_WIDTH, _MOST_COUNTRIES, _LONGEST_NAME, _NO_BREAK = 96, 10, 54, "\xa0"


def demo(
    out: Annotated[Path | None, out_option("DIR", "Write both results under this folder.")] = None,
) -> None:
    """Run both methods on real food trade."""
    with showing_progress():
        years = ln.datasets.food_trade_by_year()
        blocs = ln.transfer(years, _YEAR, n_communities=_BLOCS)
        products = ln.datasets.food_trade_by_product().binarize(density=_DENSITY)
        groups = ln.cluster_layers(products, _PRODUCT_GROUPS, _PRODUCT_BLOCS, method="ssc")
    _tell_years(blocs)
    _tell_products(groups, products)
    print(f"\n{ln.datasets.CREDIT}")
    if out is not None:
        _save({out / "by-year": (blocs, years), out / "by-product": (groups, products)})


def _save(results: dict[Path, tuple["Fit", "ln.Multiplex"]]) -> None:
    from laminet.api.output import check_output
    from laminet.report.files import REPORT

    for folder, (fit, _) in results.items():
        check_output(folder, fit.tables())
    with showing_progress():
        for folder, (fit, net) in results.items():
            fit.save(folder, net)
    print(f"Open {' and '.join(str(folder / REPORT) for folder in results)}")


def _tell_years(fit: "ln.TransferFit") -> None:
    print(f"1. Which blocs traded food in {_YEAR}?\n")
    _say(
        f"Tonnes traded among 20 large economies, ranked within each year. The {_BLOCS} blocs of "
        f"{_YEAR} are estimated by borrowing from the {len(fit.sources)} other years (transfer). "
        "A percentage is how much a country belongs to its bloc."
    )
    shares = fit.memberships.max(axis=1).sort_values(ascending=False)
    countries = fit.node_attributes["country"]
    print()
    for bloc, members in shares.groupby(fit.communities):
        named = [f"{countries[code]} {share:.0%}" for code, share in members.items()]
        _list(f"Bloc {bloc}", named)
    print()
    if fit.verdict is not None:
        alone, helped = fit.verdict.error_alone, fit.verdict.error_with_sources
        _say(
            f"On pairs of countries hidden from the fit, the squared error is {helped:.3f} with "
            f"the other years and {alone:.3f} from {_YEAR} alone."
        )
    _list("Years that lent the most", fit.sources["edge_weight"].nlargest(4).index)


def _tell_products(fit: "ln.LayerClustering", net: "ln.Multiplex") -> None:
    print("\n2. Which foods are traded within the same blocs?\n")
    _say(
        f"40 products among 80 countries in 2010, cut to the heaviest {_DENSITY:.0%} of pairs, "
        f"in {_PRODUCT_GROUPS} groups of {_PRODUCT_BLOCS} blocs (DIMPLE's sparse subspace "
        "clustering). These settings set processed foods apart from crops and ingredients; other "
        "settings give other splits. Each bloc lists its busiest traders first."
    )
    partners = net.to_frame().groupby("from").size().sort_values(ascending=False, kind="stable")
    for group, products in fit.groups.groupby(fit.groups):
        print()
        _list(f"Group {group}", [name.replace("_", " ") for name in products.index], indent="")
        for bloc, countries in partners.groupby(fit.communities[group]):
            _list(f"Bloc {bloc}", countries.index, most=_MOST_COUNTRIES)


def _list(title: str, names: Iterable[str], most: int | None = None, indent: str = "  ") -> None:
    """Wrapped between names, and never inside one."""
    every = [
        shorten(name, _LONGEST_NAME, placeholder="...").replace(" ", _NO_BREAK) for name in names
    ]
    if most and len(every) > most + 1:
        every[most:] = [f"and {len(every) - most} more".replace(" ", _NO_BREAK)]
    text = f"{title}: {'; '.join(every)}"
    wrapped = fill(text, _WIDTH, initial_indent=indent, subsequent_indent=f"{indent}    ")
    print(wrapped.replace(_NO_BREAK, " "))


def _say(text: str) -> None:
    print(fill(text, _WIDTH))
