from laminet.cli.console import showing_progress
from laminet.cli.options import Out
from laminet.cli.reading import Reading
from laminet.cli.saved import Clustering, load_clustering, write_tables


def assign(fit: Clustering, out: Out = None, *, reading: Reading) -> None:
    """Give new layers a group of a saved clustering, without fitting again."""
    from laminet.report.findings.clusters import assignment_lines, matching_notes
    from laminet.report.wording import note_lines

    clustering = load_clustering(fit)
    with showing_progress():
        net = reading.network()
        placements = clustering.assign(net, absent=reading.absent)
    notes = [*net.notes, *matching_notes(clustering.communities.index, net.nodes, reading.absent)]
    print(*assignment_lines(placements), *note_lines(notes), sep="\n", flush=True)
    write_tables(out, "assignment", {"assigned.csv": placements}, fit)
