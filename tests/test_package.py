import subprocess
import sys
import zipfile
from pathlib import Path

import grimp
import networkx as nx
from hatchling.builders.wheel import WheelBuilder

import laminet as ln


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    builder = WheelBuilder(str(Path(__file__).parents[1]))
    (wheel,) = builder.build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path)
    script = "import laminet.cli as cli; print(cli.__file__); cli.main(['demo', '--out=out'])"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True
    )
    assert done.stdout.decode().startswith(str(tmp_path))
    assert (tmp_path / "out" / "by-year" / "report.html").exists()
    assert "FAO" in (tmp_path / "laminet" / "datasets" / "NOTICE.md").read_text()


def test_every_public_name_resolves_and_is_documented():
    for name in set(ln.__all__) - {"__version__"}:
        assert getattr(ln, name).__doc__
    assert set(ln.__all__) == {*ln._HOMES, *ln._MODULES, "LaminetError", "__version__"}


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    imports = grimp.build_graph("laminet", cache_dir=None)
    graph = nx.DiGraph({x: imports.find_modules_directly_imported_by(x) for x in imports.modules})
    assert graph.number_of_edges() > len(graph)
    circles = [part for part in nx.strongly_connected_components(graph) if len(part) > 1]
    assert circles == []
