"""Every statistic and worksheet function, each declared once, and the report that they make."""

from types import ModuleType
from typing import TypeVar

from kappa_xl.catalogue import (
    accuracy,
    binary,
    categories,
    checks,
    cohen,
    comparisons,
    grades,
    icc,
    many_raters,
    measurements,
    planning,
    pooling,
    trials,
)
from kappa_xl.catalogue.declaration import Statistic, WorksheetFunction

_Declared = TypeVar("_Declared")


def _declared(kind: type[_Declared], *modules: ModuleType) -> list[_Declared]:
    found = (each for module in modules for each in vars(module).values())
    return list({id(each): each for each in found if isinstance(each, kind)}.values())


_MODULES = (
    cohen,
    binary,
    accuracy,
    grades,
    categories,
    pooling,
    comparisons,
    many_raters,
    trials,
    icc,
    measurements,
    planning,
    checks,
)
FUNCTIONS = {function.name: function for function in _declared(WorksheetFunction, *_MODULES)}
# In the order of a report, whose main figure is the first that applies.
STATISTICS = _declared(Statistic, icc, *_MODULES)
