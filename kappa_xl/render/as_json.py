"""A document for programs. Keys may be added, but none is renamed or removed."""

import math

from kappa_xl.render.document import Document, Figure, Section, Table

_OF_A_FIGURE = ("estimate", "se", "low", "high", "method", "band", "reason")


def as_json(document: Document) -> dict[str, object]:
    return {
        "source": document.source,
        "notes": document.notes,
        **document.data,
        **({"pooled": _figure(document.pooled)} if document.pooled else {}),
        "differences": _rows(document.differences) if document.differences else [],
        **({"all_groups": list(map(_section, document.totals))} if document.totals else {}),
        "analyses": list(map(_section, document.sections)),
    }


def _section(section: Section) -> dict[str, object]:
    return {
        "name": section.name,
        **section.data,
        "coefficients": {figure.key: _figure(figure) for figure in section.coefficients},
        "reaches_minimum": section.verdict and section.verdict.holds,
        **{table.key: _rows(table) for table in section.tables if table.key},
        "figures": {figure.key: figure.estimate for figure in section.further_figures},
        "further_figures": {figure.label: figure.estimate for figure in section.further_figures},
        "cautions": section.cautions,
        "sentence": section.sentence,
    }


def _rows(table: Table) -> list[dict[str, object]]:
    keys = [column.key for column in table.columns]
    return [dict(zip(keys, row, strict=True)) for row in table.rows]


def _figure(figure: Figure) -> dict[str, object]:
    parts = {name: getattr(figure, name) for name in _OF_A_FIGURE}
    # JSON has no infinity.
    infinite = [name for name, value in parts.items() if value == math.inf]
    reason = {"reason": f"Infinite: {', '.join(infinite)}."} if infinite else {}
    return parts | dict.fromkeys(infinite) | reason
