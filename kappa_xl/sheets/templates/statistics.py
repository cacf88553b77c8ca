"""Figures on the Workings sheet. Each has the names KEY_estimate, KEY_low and KEY_high.

Plain formulas give all but the intervals that need the add-in, so that a template works without it.
"""

from kappa_xl.sheets.templates.workings import Workings

PARTS = ("estimate", "low", "high")


def wilson(hits: str, total: str, part: str) -> str:
    centre = f"{hits}+normal_z^2/2"
    spread = f"normal_z*SQRT({hits}*({total}-{hits})/{total}+normal_z^2/4)"
    return {
        "estimate": f"{hits}/{total}",
        "low": f"MAX(0,({centre}-{spread})/({total}+normal_z^2))",
        "high": f"MIN(1,({centre}+{spread})/({total}+normal_z^2))",
    }[part]


def add_share(workings: Workings, key: str, label: str, hits: str, total: str) -> None:
    """With Wilson's interval. It also defines KEY_hits and KEY_total."""
    hits, total = (
        workings.define(f"{key}_{n}", label, f) for n, f in (("hits", hits), ("total", total))
    )
    for part in PARTS:
        figure = wilson(hits, total, part)
        workings.define(f"{key}_{part}", label, f'IF(AND(can_compute,{total}>0),{figure},"")')


def rate_figures(key: str, hits: str, total: str) -> dict[str, tuple[str, str]]:
    """Return a member's share with Wilson's interval, as headings and formulas by their keys."""
    figures = {f"{key}_total": ("Of", total)}
    for part in PARTS:
        figure = wilson(hits, f"[{key}_total]", part)
        figures[f"{key}_{part}"] = (key.upper(), f'IF([{key}_total]=0,"",{figure})')
    return figures


def score_limit(table: str, weights: str, side: int) -> str:
    # The default changes its method with the counts, so that an error could turn FAIL into PASS.
    return f'INDEX(KAPPA_CI({table},confidence_level,{weights},"score"),1,{side})'


def add_kappa(workings: Workings, plain: str, table: str, weights: str) -> None:
    """`plain` is its formula, which divides by zero where kappa is undefined."""
    workings.define("kappa_estimate", "Kappa", f'IF(can_compute,IFERROR({plain},""),"")')
    workings.ask_add_in("add_in_kappa_estimate", "Kappa", f"KAPPA_WEIGHTED({table},{weights})")
    for side, part in enumerate(PARTS[1:], 1):
        workings.ask_add_in(f"kappa_{part}", "Its limit", score_limit(table, weights, side))
