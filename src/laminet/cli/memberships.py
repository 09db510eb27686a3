from typing import Annotated

import typer

import laminet as ln
from laminet.cli.options import (
    Communities,
    MissingLinks,
    Resamples,
    asked_tables,
    parse_communities,
)
from laminet.cli.reading import Reading
from laminet.cli.running import Running


def memberships(
    layer: Annotated[
        str | None, typer.Option(help="The layer to fit, if there are several.")
    ] = None,
    communities: Communities = None,
    method: Annotated[str, typer.Option(help="auto, or the paper's mixed-score.")] = "auto",
    resamples: Resamples = 0,
    missing_links: MissingLinks = 0,
    *,
    running: Running,
    reading: Reading,
) -> None:
    """Find how much each node of one network belongs to each community."""
    sizes = parse_communities(communities)
    running.fit(
        reading,
        lambda net: ln.fit_memberships(
            net, layer, sizes, method, running.seed, n_resamples=resamples
        ).with_missing_links(missing_links),
        ["memberships", "communities", "connectivity", *asked_tables(resamples, missing_links)],
    )
