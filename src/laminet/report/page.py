"""`report.html`, and a result in a notebook."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from laminet.report.figures import Panel, as_svg
from laminet.report.methods import Description
from laminet.report.palette import colour
from laminet.report.tables import Table, clipped
from laminet.results.fit import FitRecord

if TYPE_CHECKING:
    from jinja2 import Template

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_LINES, _LONGEST_LINE = 300, 1_000


def report(
    fit: FitRecord,
    findings: list[str],
    panels: Iterable[Panel],
    tables: list[Table],
    methods: Description,
    files: Mapping[str, str],
) -> str:
    """One page that loads nothing. `files` describes the files beside it."""
    script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")
    return _template("report.html").render(
        **_findings(fit, findings),
        figures=as_svg(panels),
        tables=tables,
        methods=methods,
        settings={name: clipped(value) for name, value in fit.settings.items()},
        versions=fit.versions,
        files=files,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def notebook(fit: FitRecord, findings: list[str], tables: list[Table]) -> str:
    """A fragment with no script, and no style that reaches outside it."""
    return _template("notebook.html").render(**_findings(fit, findings), tables=tables)


def _findings(fit: FitRecord, findings: list[str]) -> dict[str, Any]:
    """Indented lines become a list under the line before them."""
    title, *lines = _bounded(findings)
    runs = groupby(lines, key=lambda line: line.startswith(" "))
    blocks = [(is_list, [line.strip() for line in run]) for is_list, run in runs]
    return {"title": title, "blocks": blocks, "notes": _bounded(list(fit.notes))}


def _bounded(lines: list[str]) -> list[str]:
    more = [f"And {len(lines) - _MOST_LINES:,} more lines."] * (len(lines) > _MOST_LINES)
    return [clipped(line, _LONGEST_LINE) for line in lines[:_MOST_LINES] if line] + more


@cache
def _template(name: str) -> "Template":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["swatch"] = _swatch
    return environment.get_template(name)


def _swatch(line: str) -> str | None:
    """The colour of the community that a line of the findings is about."""
    found = re.match(r"Community ([0-9]+) ", line)
    return colour(int(found[1])) if found else None
