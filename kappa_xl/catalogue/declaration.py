"""What a statistic and a worksheet function are, for every host, renderer and page of the docs."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

from kappa_xl.catalogue.inputs import Data, Kind
from kappa_xl.catalogue.units import level_text
from kappa_xl.core.binary import Rate
from kappa_xl.core.errors import KappaError, OutOfRangeError, UndefinedError
from kappa_xl.core.units import UnitSums
from kappa_xl.reading.cells import is_omitted
from kappa_xl.render.cells import Block, Value
from kappa_xl.render.document import Figure, Unit

Result: TypeAlias = Value | Block


@dataclass(frozen=True)
class Statistic:
    """`compute` gives a number, or with `intervals` a result that has an estimate and those."""

    key: str
    label: str | Callable[[Data], str]
    unit: Unit
    compute: Callable[[Data], Any]
    applies: Callable[[Data], bool]
    # A report's main figure is a requested one, or else its first coefficient. A companion stands
    # beside those, and in the sentence.
    role: Literal["requested", "coefficient", "companion", "further"] = "further"
    # The names of its methods, the default first.
    intervals: tuple[str, ...] = ()
    # Where the default changes its method with the data, the one that judges against a limit.
    steady_interval: Callable[[Data], str] | None = None
    # How a sentence names it, and what a report says of its method.
    in_words: Callable[[Data], str] | None = None
    method_note: str = ""
    # Where it has a value: what a report says of how it was taken, and any reason for doubt.
    fact: Callable[[Data], str] | None = None
    caution: Callable[[Data], str | None] | None = None
    is_in_summary: bool = False
    # Whether a coefficient that is not the main one is in the sentence too.
    is_in_sentence: bool = False
    # Its result where the items are in clusters. Without one it then has no interval, and a test
    # is not given at all.
    by_cluster: Callable[[Data], Any] | None = None
    is_a_test: bool = False

    def without_value(self, data: Data, reason: str | None = None) -> Figure:
        label = self.label if isinstance(self.label, str) else self.label(data)
        weights = data.settings.weights
        is_weighted = self.role == "coefficient" and isinstance(weights, str) and weights != "none"
        variant = f"{weights!s} weights" if is_weighted else ""
        return Figure(self.key, label, self.unit, reason=reason, variant=variant)

    def figure(self, data: Data) -> Figure:
        figure = self.without_value(data)
        try:
            is_clustered = data.has_clusters and bool(self.intervals)
            result = (self.by_cluster if is_clustered and self.by_cluster else self.compute)(data)
            figure = replace(figure, estimate=result.estimate if self.intervals else result)
            if is_clustered and not self.by_cluster:
                return replace(
                    figure, reason=f"{figure.label} has no interval that allows for clusters."
                )
            if isinstance(result, Rate):
                figure = replace(figure, count=result)
            elif self.intervals and hasattr(result, "standard_error"):
                figure = replace(figure, se=result.standard_error())
        except UndefinedError as error:
            return replace(figure, reason=str(error))
        if not self.intervals:
            return figure
        try:
            interval = result.confidence_interval(data.settings.level, *self._choice(result, data))
        except (UndefinedError, OutOfRangeError) as error:
            return replace(figure, reason=str(error))
        return replace(figure, low=interval.low, high=interval.high, method=interval.method)

    def _choice(self, result: object, data: Data) -> list[str]:
        """Return the kind of interval to ask for, or nothing where the result has only one."""
        if isinstance(result, UnitSums):
            return [data.settings.method_for_sums]
        return [self._method(data)] if len(self.intervals) > 1 else []

    def _method(self, data: Data) -> str:
        method, minimum = data.settings.method, data.settings.minimum
        if method != "auto" and method in self.intervals:
            return method
        if minimum is not None and self.steady_interval:
            return self.steady_interval(data)
        return self.intervals[0]


def interval_row(result: Any, level: float) -> list[Value]:
    """An estimate and its limits as three cells, each an error where it is no finite number."""
    try:
        numbers = (result.estimate, *result.confidence_interval(level)[:2])
    except UndefinedError as error:
        return [error.code] * 3
    return [number if math.isfinite(number) else UndefinedError.code for number in numbers]


def with_headings(rows: Block, names: Sequence[str], level: float) -> Block:
    """Return rows of estimates and limits under their headings, each beside its name."""
    top: list[Value] = [
        "Statistic",
        "Estimate",
        f"Lower {level_text(level)}",
        f"Upper {level_text(level)}",
    ]
    return [top, *([name, *row] for name, row in zip(names, rows, strict=True))]


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    optional: bool


@dataclass(frozen=True)
class WorksheetFunction:
    name: str
    help: str
    arguments: tuple[Argument, ...]
    # Whether the result is always a block of cells.
    is_array: bool
    compute: Callable[..., Result]
    kinds: Mapping[str, Kind] = field(repr=False)

    @property
    def usage(self) -> str:
        names = (f"[{each.name}]" if each.optional else each.name for each in self.arguments)
        return f"{self.name}({', '.join(names)})"

    @property
    def explains(self) -> bool:
        """The checking functions answer in words where the others give an error."""
        return self.name.startswith("KAPPA_CHECK")

    def __call__(self, *values: object) -> Result:
        """Take cells as a host passes them. An error comes back as its text, such as "#NUM!"."""
        cells = dict(zip(self.kinds, values, strict=False))
        try:
            inputs = {
                each.name: self.kinds[each.name].convert(each.name, cells)
                for each in self.arguments
                if not (each.optional and is_omitted(cells.get(each.name)))
            }
            return self.compute(**inputs)
        except KappaError as error:
            return str(error) if self.explains else error.code


def worksheet_function(compute: Callable[..., Result]) -> WorksheetFunction:
    """Declare a function whose parameters are annotated with kinds of input.

    Its name in capitals is its name in a cell, and its docstring is its help. An omitted or blank
    argument gets the parameter's default.
    """
    signature = inspect.signature(compute)
    arguments, kinds = [], {}
    for name, parameter in signature.parameters.items():
        _, kinds[name], *own_help = get_args(parameter.annotation)
        is_optional = parameter.default is not parameter.empty
        arguments.append(Argument(name, (own_help or [kinds[name].help])[0], is_optional))
    summary = " ".join((compute.__doc__ or "").split())
    is_array = signature.return_annotation == Block
    return WorksheetFunction(
        compute.__name__.upper(), summary, tuple(arguments), is_array, compute, kinds
    )
