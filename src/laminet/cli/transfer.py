from typing import Annotated

import typer

import laminet as ln
from laminet.cli.options import (
    Communities,
    MissingLinks,
    Resamples,
    asked_tables,
    parse_communities,
    split_names,
)
from laminet.cli.reading import Reading
from laminet.cli.running import Running

_TABLES = ("memberships", "communities", "connectivity", "sources")


def transfer(
    target: Annotated[str, typer.Option(help="The layer to estimate.")],
    sources: Annotated[
        list[str] | None,
        typer.Option(
            help="Layers or summary files to borrow from, with commas. By default, all others."
        ),
    ] = None,
    communities: Communities = None,
    shared: Annotated[
        int | None,
        typer.Option(
            help="The dimension of the shared subspace. Chosen from the data if not given."
        ),
    ] = None,
    method: Annotated[
        str, typer.Option(help="auto, or the paper's oracle or non-oracle.")
    ] = "auto",
    resamples: Resamples = 0,
    missing_links: MissingLinks = 0,
    *,
    running: Running,
    reading: Reading,
) -> None:
    """Estimate one network better by borrowing from related ones."""
    names, sizes = split_names(sources) if sources else None, parse_communities(communities)
    running.fit(
        reading,
        lambda net: ln.transfer(
            net, target, names, sizes, shared, method, running.seed, n_resamples=resamples
        ).with_missing_links(missing_links),
        [*_TABLES, *asked_tables(resamples, missing_links)],
    )
