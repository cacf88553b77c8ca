"""What can go wrong. Each message names the cause, the place and the mend, in a user's words."""


class KappaError(ValueError):
    """A result cannot be given. `code` is the error value that a worksheet cell shows.

    Examples
    --------
    >>> try:
    ...     cohen_kappa([[1, -1], [1, 1]])
    ... except KappaError as error:
    ...     error.code
    '#NUM!'
    """

    code = "#VALUE!"


class InputError(KappaError):
    """A wrong shape, an unknown option, or a value of the wrong kind.

    Examples
    --------
    >>> try:
    ...     cohen_kappa([[1, 2, 3]])
    ... except InputError as error:
    ...     error.code
    '#VALUE!'
    """


class OutOfRangeError(KappaError):
    """A number that cannot be right, or input past a stated limit.

    Examples
    --------
    >>> try:
    ...     cohen_kappa([[1, 0.5], [1, 1]])
    ... except OutOfRangeError as error:
    ...     error.code
    '#NUM!'
    """

    code = "#NUM!"


class UndefinedError(KappaError):
    """The input is sound, but the statistic has no value for it.

    Examples
    --------
    >>> try:
    ...     cohen_kappa([[7, 0], [0, 0]])
    ... except UndefinedError as error:
    ...     error.code
    '#DIV/0!'
    """

    code = "#DIV/0!"


class CellError(KappaError):
    """An input cell holds an error value, which is passed on."""

    def __init__(self, code: str, place: str) -> None:
        super().__init__(f"There is a {code} error in {place}; mend that cell first.")
        self.code = code
