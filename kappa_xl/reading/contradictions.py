"""Settings that cannot go together. One that would have no effect is refused too."""

from kappa_xl.core.errors import InputError
from kappa_xl.core.options import listed
from kappa_xl.reading.labels import label_key
from kappa_xl.reading.setup import Join, Labels, Layout, Role, Setup


def check_setup(setup: Setup) -> None:
    """Raise InputError if a Setup, whole or not, contradicts itself."""
    if bool(setup.sources) == (setup.typed_counts is not None):
        raise InputError("Give either a file or typed counts.")
    parts = [(source.file, (source.sheet or "").casefold()) for source in setup.sources]
    if len(set(parts)) < len(parts):
        raise InputError("A file or a sheet is named twice; name each rater's once.")
    given = _settings_given(setup)
    for kind, useless in _useless_settings(setup):
        for setting in filter(given.__contains__, useless):
            raise InputError(f"The setting for {setting} does not apply to {kind}.")
    if len(parts) > 1 and setup.layout not in (None, Layout.LIST):
        raise InputError(f'The layout "{setup.layout}" does not apply to a file for each rater.')
    for labels in (setup.labels, *setup.labels_by_code.values()):
        _check_labels(labels)
    if setup.first_rater and not setup.has(Role.RATER):
        raise InputError(
            "A first rater needs a column of raters' names; or else clear that setting."
        )
    _check_single_roles(setup)
    _check_analysis(setup)


def _settings_given(setup: Setup) -> set[str]:
    labels = (setup.labels, *setup.labels_by_code.values())
    settings = {
        "ratings": setup.has(Role.RATINGS),
        "the reference": setup.has(Role.REFERENCE),
        "item ids": setup.has(Role.ITEM),
        "rater names": setup.has(Role.RATER),
        "clusters": setup.has(Role.CLUSTER),
        "trials": setup.has(Role.TRIAL),
        "whose a column is": any(c.rater for source in setup.sources for c in source.columns),
        "groups": setup.has(Role.GROUP),
        "frequencies": setup.has(Role.FREQUENCY),
        "counts of a category": setup.has(Role.CATEGORY),
        "missing labels": any(each.missing for each in labels),
        "merged labels": any(each.same for each in labels),
        "several codes in a cell": any(each.split or each.sets for each in labels),
        "a filter": bool(setup.where),
        "repeats": setup.repeats is not None,
        "joining": setup.join is not None,
        "complete items": setup.only_complete_items,
        "the heading row": any(source.heading_rows is not None for source in setup.sources),
    }
    return {setting for setting, is_given in settings.items() if is_given}


def _useless_settings(setup: Setup) -> list[tuple[str, list[str]]]:
    """Return each kind of data that the Setup describes, with the settings that it cannot have."""
    of_labels = ["missing labels", "merged labels", "several codes in a cell"]
    of_raters = ["ratings", "the reference", "rater names", "repeats", "complete items", "trials"]
    of_items = ["item ids", "groups", "clusters", "frequencies", "a filter", "the heading row"]
    useless = []
    if setup.typed_counts is not None or setup.layout is Layout.TABLE:
        useless.append(("a table of counts", ["several codes in a cell", *of_raters, *of_items]))
    if setup.layout is Layout.COUNTS:
        useless.append(("counts by category", [*of_labels, *of_raters, "frequencies"]))
    if setup.layout in (Layout.LIST, Layout.RATERS_IN_ROWS):
        useless.append((f'the layout "{setup.layout}"', ["counts of a category"]))
    if setup.layout is Layout.RATERS_IN_ROWS:
        useless.append(
            (
                "raters in rows",
                [
                    "item ids",
                    "groups",
                    "clusters",
                    "trials",
                    "frequencies",
                    "repeats",
                    "the reference",
                    "whose a column is",
                ],
            )
        )
    if len(setup.sources) > 1:
        useless.append(
            (
                "a file for each rater",
                ["rater names", "frequencies", "the reference", "trials", "whose a column is"],
            )
        )
    elif (setup.sources and setup.sources[0].sheet is not None) or setup.typed_counts is not None:
        useless.append(("one source", ["joining"]))
    if setup.has(Role.RATER) and setup.layout is not Layout.RATERS_IN_ROWS:
        useless.append(
            ("one rating in each row", ["frequencies", "the reference", "whose a column is"])
        )
    if setup.join is Join.ROWS:
        useless.append(("files that are joined by row", ["item ids", "repeats"]))
    return useless


def _check_single_roles(setup: Setup) -> None:
    for role in (Role.REFERENCE, Role.RATER, Role.GROUP, Role.FREQUENCY, Role.CLUSTER, Role.TRIAL):
        for source in setup.sources:
            if len(names := [each.name for each in source.having(role)]) > 1:
                raise InputError(f'Only one column can be the "{role}", but {listed(names)} are.')


def _check_labels(labels: Labels) -> None:
    if labels.split and labels.sets:
        raise InputError("Several codes in a cell are either analysed apart or compared as sets.")
    if not all(label.strip() and partner.strip() for label, partner in labels.same):
        raise InputError("To merge labels, name two, as in Maybe=Yes.")
    merged = {label_key(label) for label, _ in labels.same}
    if chained := merged & {label_key(partner) for _, partner in labels.same}:
        raise InputError(
            f"{listed(chained)} is on both sides of a merge; name the final label, or use new "
            "names, such as low and high."
        )


def _check_analysis(setup: Setup) -> None:
    analysis = setup.analysis
    if analysis.positive is not None and not analysis.positive.strip():
        raise InputError("The positive label is empty.")
    if analysis.prevalence is not None and not (setup.has(Role.REFERENCE) and analysis.positive):
        raise InputError("Predictive values need a reference standard and a positive label.")
    if any(not column.name.strip() for source in setup.sources for column in source.columns):
        raise InputError("The name of a column is empty.")
