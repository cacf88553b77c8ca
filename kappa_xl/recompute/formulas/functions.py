"""Excel's functions, by what must be known of them here."""

from kappa_xl.recompute.formulas.syntax import BRACKETS, IN_LINE, NAMED, SPAN, Call, Constant, sole


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Their precedents are known only once their arguments have been evaluated.
DYNAMIC_REFERENCES = _names("ANCHORARRAY INDIRECT OFFSET") | {SPAN}
# These use where their first argument is, and not what it holds.
READ_PLACE_ONLY = _names("AREAS COLUMN COLUMNS FORMULATEXT ISFORMULA ISREF OFFSET ROW ROWS SHEET")
# Their third argument takes the shape of the first.
SUM_BESIDE = _names("AVERAGEIF SUMIF")
SUBTOTALS = _names("AGGREGATE SUBTOTAL")
LOOK_UP_A_CELL = _names("INDEX XLOOKUP")
# These pass over text and blanks in a reference, but not when given the same as values.
SKIP_TEXT_IN_CELLS = _names(
    """AND AVEDEV AVERAGE AVERAGEA COUNT COUNTA DEVSQ GEOMEAN HARMEAN MAX MAXA MEDIAN MIN MINA MODE
    MODE.MULT MODE.SNGL OR PRODUCT STDEV STDEV.P STDEV.S STDEVP SUM SUMSQ VAR VAR.P VAR.S VARP
    XOR"""
)
HIDE_ERRORS = _names("AGGREGATE COUNT ERROR.TYPE IFERROR ISERR ISERROR ISNUMBER ISTEXT TYPE")


COUNT_OR_SUM_IF = _names("COUNTIF COUNTIFS SUMIF SUMIFS")
WITH_CRITERIA = COUNT_OR_SUM_IF | _names("AVERAGEIF AVERAGEIFS MAXIFS MINIFS")
FIND_EXACTLY = _names("MATCH VLOOKUP XLOOKUP")
WITH_WILDCARDS = _names("HLOOKUP MATCH VLOOKUP")
LOOK_UP = WITH_WILDCARDS | _names("LOOKUP XLOOKUP XMATCH")
# Their total down to one row follows from that down to an earlier one.
RUN_DOWN = _names("COUNT COUNTA COUNTBLANK MAX MIN SUM")
_SUMMARIES = _names(
    """AVEDEV AVERAGE DEVSQ GEOMEAN HARMEAN MEDIAN PRODUCT STDEV STDEV.P STDEV.S STDEVP SUMSQ VAR
    VAR.P VAR.S VARP"""
)
# A range of fewer rows is quicker to read again than to remember.
TALL = 64
WITH_SHORTCUT = WITH_CRITERIA | FIND_EXACTLY | RUN_DOWN | _SUMMARIES

_STATISTICS = _SUMMARIES | _names(
    """CORREL COUNT FREQUENCY INTERCEPT LARGE MAX MIN MMULT MODE MODE.MULT MODE.SNGL PEARSON
    PERCENTILE PERCENTILE.INC QUARTILE QUARTILE.INC RANK RANK.EQ RSQ SLOPE SMALL SUBTOTAL SUM
    SUMPRODUCT"""
)
_ARITHMETIC = _names(
    """ABS CEILING.MATH COS EXP FLOOR.MATH GCD INT LN LOG LOG10 MOD PI POWER ROUND ROUNDDOWN ROUNDUP
    SIGN SIN SQRT TRUNC"""
)
_DISTRIBUTIONS = _names(
    """BETA.INV BETAINV BINOM.DIST BINOMDIST CHIDIST CHIINV CHISQ.DIST.RT CHISQ.INV.RT F.INV.RT FINV
    NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NORMDIST NORMINV NORMSDIST NORMSINV T.DIST.2T T.INV
    T.INV.2T TDIST TINV"""
)
_DATES = _names("DATE DAY EDATE EOMONTH MONTH WEEKDAY YEAR")
_PLACES = _names("COLUMN COLUMNS ROW ROWS")
_TESTS = _names("ISBLANK ISERR ISERROR ISNA ISNUMBER ISTEXT")
_LOGIC = _names("AND FALSE NOT OR TRUE")
_GROUPING = {BRACKETS, IN_LINE, NAMED, SPAN, "LET", "SINGLE"}
_CHOICES = _names("CHOOSE IF IFERROR IFNA IFS INDEX NA SWITCH TRANSPOSE")
_TEXT = _names(
    """CHAR CLEAN CONCAT CONCATENATE DATEVALUE EXACT FIND FIXED LEFT LEN LOWER MID NUMBERVALUE
    REPLACE REPT RIGHT SEARCH SUBSTITUTE TEXT TEXTJOIN TRIM UNICHAR UNICODE UPPER VALUE"""
)
# These only move values about. LibreOffice 7.4 lacks them, so their tests use exact arithmetic.
NEWER = _names(
    """BYCOL BYROW CHOOSECOLS CHOOSEROWS DROP FILTER HSTACK LAMBDA MAKEARRAY MAP REDUCE SCAN
    SEQUENCE SORT SORTBY TAKE TOCOL TOROW TRIMRANGE UNIQUE VSTACK WRAPCOLS WRAPROWS XLOOKUP XMATCH
    _TRO_ALL _TRO_LEADING _TRO_TRAILING"""
)

# Calc takes TRUE and FALSE in their ranges for numbers.
SKIP_TRUTH = _STATISTICS | (WITH_CRITERIA - {"COUNTIF", "COUNTIFS"}) | {"ISNUMBER"}
GIVE_NUMBERS = (
    _STATISTICS | _ARITHMETIC | _DISTRIBUTIONS | _DATES | _PLACES | WITH_CRITERIA
) | _names("COUNTA COUNTBLANK FIND LEN MATCH N NUMBERVALUE SEARCH UNICODE VALUE")
GIVE_TRUTH = _TESTS | _LOGIC | {"EXACT"}

# These turn no number into text.
NEUTRAL = (GIVE_NUMBERS - _TEXT) | _TESTS | _LOGIC | _GROUPING | _CHOICES | LOOK_UP | NEWER
# A new value is written only from these. The tests compare them with LibreOffice.
PORTABLE = NEUTRAL | _TEXT
# Given a text where they want a number, these try to read it as one.
CONVERT_TEXT = (_ARITHMETIC | _DISTRIBUTIONS | _DATES | _STATISTICS) - {"COUNT"}
# Where one of these gives an error, so do Excel and Calc.
AGREE_ON_ERRORS = PORTABLE - _DISTRIBUTIONS - NEWER - {"DATEVALUE", "TEXT", "TRANSPOSE"} | {
    "XLOOKUP",
    "XMATCH",
}


def criteria_positions(call: Call) -> list[tuple[int, int]]:
    """Return the position of each range that a call tests, with that of its criterion."""
    if call.name not in WITH_CRITERIA:
        return []
    count = len(call.arguments)
    if call.name in SUM_BESIDE:
        count = min(count, 2)
    first = 0 if call.name in SUM_BESIDE or call.name.startswith("COUNT") else 1
    return [(at, at + 1) for at in range(first, count - 1, 2)]


def summed_positions(call: Call) -> list[int]:
    """Return the positions of the arguments whose numbers a call takes."""
    tests = {at for pair in criteria_positions(call) for at in pair}
    if call.name in SUM_BESIDE and len(call.arguments) < 3:
        return [0]
    return [at for at in range(len(call.arguments)) if at not in tests]


def is_exact_lookup(call: Call) -> bool:
    """Whether the call's text says that it finds the first equal value."""
    if call.name in ("XLOOKUP", "XMATCH"):
        modes = call.arguments[4:] if call.name == "XLOOKUP" else call.arguments[2:]
        return len(call.arguments) > 2 - (call.name == "XMATCH") and modes in (
            (),
            ((Constant(0.0),),),
        )
    position = 2 if call.name == "MATCH" else 3
    if call.name == "LOOKUP" or len(call.arguments) != position + 1:
        return False
    return sole(call.arguments[position]) in (Constant(0.0), Call("FALSE", ()))
