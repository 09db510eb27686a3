"""Notes on names that could be read, but may not be what a user means."""

import re
import unicodedata
from dataclasses import replace

from laminet.network.multiplex import Multiplex
from laminet.network.names import listed

# Networks with more nodes than this were not typed by hand.
_MOST_TYPED = 20_000
_SUMS = {"total", "grand total", "all"}
_TOTALS = _SUMS | {"world", "wld"}


def with_notes_on_names(net: Multiplex) -> Multiplex:
    if len(net.nodes) > _MOST_TYPED:
        return net
    spellings: dict[str, list[str]] = {}
    for name in net.nodes.tolist():
        if isinstance(name, str):
            spellings.setdefault(_plain(name), []).append(name)
    totals = [name for key in sorted(_TOTALS) for name in spellings.get(key, ())]
    sums = [name for name in net.layers if len(net.layers) > 1 and _plain(str(name)) in _SUMS]
    alike = next((names for names in spellings.values() if len(names) > 1), [])
    marked = [name for name in (*net.nodes, *net.layers) if re.match("[#%]+ ", str(name))]
    lists = [
        names[0]
        for key, names in spellings.items()
        if ";" in key and any(part.strip() in spellings for part in key.split(";"))
    ]
    notes = {
        f"Took {listed(lists)} as one name each. If a cell lists several partners, give each "
        "partner a row of its own.": lists,
        f"Took {listed(marked)} as a name, and not as the start of a comment.": marked,
        f"{listed(totals)} may be a total rather than a node; net.drop(nodes=...) or "
        "--drop-nodes leaves it out.": totals,
        f"The layer {listed(sums)} may be a total of the others; net.drop(layers=...) or "
        "--drop-layers leaves it out.": sums,
        f"Kept apart names that look alike, such as {listed(alike)}.": alike,
    }
    return replace(net, notes=(*net.notes, *(note for note in notes if notes[note])))


def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold().replace("’", "'")
    return re.sub(r"\.0*$", "", folded)
