"""Made-up formulas that use every portable function, on ordinary and on odd values."""

import re

from openpyxl.utils import get_column_letter

from tests.recompute.books import Formula

NUMBERS = [0, 1, 2, 3, 7, 12, -1, -3, 0.5, 2.5, -2.5, 0.1, 0.3, 1.005, 0.975, 59, 200, 45356, 1e15]
WORDS = ["Pos", "pos", "Neg", "a b", "Größe", "Négatif", "négatif", "阳性", "Да", "да", "ΘΕΤΙΚΟΣ"]
WORDS += ["θετικός", "İyi", "iyi", "Kötü", "ポジ", "1+", "2+", "S01", "x-y", "(n)", "a.b", "N/A"]
ODD = ["Maße", "Masse", "ＡＢ", "AB", "e\u0301", "é", "a\xa0b", "ぽじ", "æ", "ae", "Ա", "ա", "ıyı"]  # noqa: RUF001
ODD += ["a~b", "a*", "?", "~*", "a~", "WAHR", "TRUE", "vrai", "", " ", " Pos", "Pos ", "😀", "a\nb"]
ODD += ["1", "01", "1.0", "1,0", "1e0", "2.5", "50%", "1-2", "3/4", "-", "<5", "<>"]
ODD += [True, False, None, "#N/A", "#DIV/0!"]
SIGNS = ["", "", "", "=", "<>", "<>", ">", "<="]
PATTERNS = ["*", "?", "P*", "*s*", "?os", "*1", "1*", "??", "*ß*", "#N/A", "#NV", "", "0", "1.5"]

# n is a number, x any value, t a text, c a criterion and i a small count. R is a range of any
# values, N one of numbers and S one of numbers in order.
USES = """ABS(n) AND(x,x) AND(R) AVEDEV(N) AVERAGE(R) AVERAGE(x,n) AVERAGEIF(R,c,N) AVERAGEIF(N,c)
AVERAGEIFS(N,R,c) BETAINV(n,n,n) BETA.INV(n,n,n) BINOMDIST(n,n,n,TRUE) BINOM.DIST(i,n,n,FALSE)
CEILING.MATH(n) CEILING.MATH(n,n) CHAR(n) CHIDIST(n,n) CHIINV(n,n) CHISQ.DIST.RT(n,n)
CHISQ.INV.RT(n,n) CHOOSE(n,x,x,x) CLEAN(x) COLUMN(x) COLUMNS(R) CONCAT(R) CONCAT(x,t)
CONCATENATE(x,x) CORREL(N,N) CORREL(R,N) COS(n) COUNT(R) COUNT(x,x) COUNTA(R) COUNTBLANK(R)
COUNTIF(R,c) COUNTIF(R,x) COUNTIF(N,c) COUNTIFS(R,c,R,c) COUNTIFS(R,x,N,c) DATE(n,n,n)
DATE(2024,n,n) DATEVALUE(t) DAY(n) DEVSQ(N) EDATE(n,n) EOMONTH(n,n) EXACT(x,x) EXP(n)
F.INV.RT(n,n,n) FALSE() FIND(t,t) FIND(x,x,i) FINV(n,n,n) FIXED(n,i) FIXED(n,n,TRUE) FLOOR.MATH(n)
FLOOR.MATH(n,n) SUMPRODUCT(FREQUENCY(R,S)*{1;2;3;4;5;6;7})
SUMPRODUCT(FREQUENCY(N,N)*{1;2;3;4;5;6;7}) GCD(n,n) GEOMEAN(N) HARMEAN(N) HLOOKUP(x,R,i,FALSE)
IF(x,1,2) IF(x=x,1,2) IF(x<>x,1,2) IF(x>x,1,2) IF(x<=n,1,2) IF(n+n-n>=n,1,2) IF(n*n=n,1,2) IF(n>n,x)
IFERROR(x,n) IFERROR(x+1,-1) IFNA(x,n) IFS(x,1,TRUE,2) INDEX(R,n) INDEX(R,i,1) INT(n) INT(n*n)
INTERCEPT(N,N) ISBLANK(x) ISERR(x) ISERROR(x) ISNA(x) ISNUMBER(x) ISNUMBER(n>n) ISTEXT(x) LARGE(R,n)
LEFT(x,n) LEN(x) LN(n) LOG(n,n) LOG10(n) LOOKUP(n,S,R) LOOKUP(x,N,R) LOWER(x) MATCH(x,R,0)
MATCH(c,R,0) MATCH(n,S,1) MATCH(x,N) MATCH(n,N,-1) MAX(R) MAX(x,x) MAXIFS(N,R,c) MEDIAN(R)
MID(x,n,i) MIN(R) MINIFS(N,R,c) SUM(MMULT(TRANSPOSE(S),N)) MOD(n,n) MODE(N) MODE.SNGL(N) MONTH(n)
N(x) NA() NORM.DIST(n,n,n,TRUE) NORM.INV(n,n,n) NORM.S.DIST(n,TRUE) NORM.S.INV(n)
NORMDIST(n,n,n,FALSE) NORMINV(n,n,n) NORMSDIST(n) NORMSINV(n) NOT(x) NUMBERVALUE(x,".",",") OR(x,x)
OR(R) PEARSON(N,N) PERCENTILE(N,n) PERCENTILE.INC(R,n) PI() POWER(n,n) n^i -x x+x x*n x/n x&x n%
PRODUCT(R) QUARTILE(N,n) QUARTILE.INC(N,i) RANK(n,N) RANK.EQ(n,N,1) REPLACE(x,i,i,t) REPT(x,i)
RIGHT(x,n) ROUND(n,n) ROUND(x,i) ROUNDDOWN(n,n) ROUNDUP(n*n,i) ROW(x) ROWS(R) RSQ(N,N) SEARCH(t,t)
SEARCH(c,x) ISNUMBER(SEARCH(t,t)) SIGN(n) SIN(n) SLOPE(N,N) SMALL(R,n) SQRT(n) STDEV(R) STDEV.P(N)
STDEV.S(N) STDEVP(N) SUBSTITUTE(x,t,t) SUBSTITUTE(t,t,x,i) SUBTOTAL(i,R) SUM(R) SUM(x,x)
SUMIF(R,c,N) SUMIF(R,c) SUMIFS(R,R,c) SUMPRODUCT(R,N) SUMPRODUCT(--(R=x)) SUMPRODUCT((R=R)*(R<>""))
SUMPRODUCT(R>n) SUMPRODUCT(1/COUNTIF(R,R)) SUMPRODUCT(--ISNUMBER(MATCH(R,R,0))) SUMSQ(N)
SWITCH(x,x,1,x,2,3) T.DIST.2T(n,n) T.INV(n,n) T.INV.2T(n,n) TDIST(n,n,2) TEXT(x,"0.00") TEXT(n,"0%")
TEXT(n,"#,##0") TEXT(n,"000") TEXTJOIN(t,TRUE,R) TINV(n,n) TRIM(x) TRUE() TRUNC(n,i) UNICHAR(n)
UNICODE(x) UPPER(x) VALUE(x) VAR(R) VAR.P(N) VAR.S(N) VARP(N) VLOOKUP(x,R,1,FALSE) VLOOKUP(c,R,1,0)
VLOOKUP(n,S,1) IFERROR(VLOOKUP(x,R,n,FALSE),"none") WEEKDAY(n) WEEKDAY(n,i) YEAR(n)
SUMPRODUCT(MIN(MODE.MULT(N)))
""".split()  # noqa: SIM905

_WITH_PREFIX = r"\b(CONCAT|IFNA|IFS|M..IFS|NUMBERVALUE|SWITCH|TEXTJOIN|UNI\w+|[A-Z]+\.[A-Z.2]+)\("
_HEIGHT = 6


class OddFormulas:
    """Sheet D takes the values in its columns, and sheet F the formulas in its first."""

    def __init__(self, chance):
        self._chance, self._columns = chance, 0
        self.data, self.formulas = {}, {}

    def add(self, use):
        chance = self._chance
        # A few values to a formula, so that they meet each other.
        self._values = chance.sample(WORDS, 2) + chance.sample(NUMBERS, chance.choice([0, 2]))
        if chance.random() < 0.6:
            start = chance.randrange(len(ODD))
            self._values += ODD[start : start + 2] + chance.sample(ODD, 1)
        text = re.sub(r'(?<![\w."])[nxtciRNS](?![\w(."])', lambda kind: self._given(kind[0]), use)
        text = re.sub(_WITH_PREFIX, r"_xlfn.\1(", text)
        self.formulas[f"A{len(self.formulas) + 1}"] = Formula(text, None)

    def _given(self, kind):
        chance, values = self._chance, self._values
        match kind:
            case "n":
                return self._cells([chance.choice(NUMBERS)])
            case "i":
                return str(chance.randint(0, 4))
            case "x":
                return self._cells([chance.choice(values)])
            case "t":
                return self._cells([chance.choice([v for v in values if isinstance(v, str)])])
            case "c":
                wanted = chance.choice([*values, *values, chance.choice(PATTERNS)])
                return f'"{chance.choice(SIGNS)}{"" if wanted is None else wanted}"'
            case "R":
                return self._cells(chance.choices(values, k=_HEIGHT))
            case "N":
                return self._cells(chance.choices(NUMBERS[:13], k=_HEIGHT))
        return self._cells(sorted(chance.choices(NUMBERS, k=_HEIGHT)))

    def _cells(self, values):
        block, column = divmod(self._columns, 200)
        self._columns += 1
        letter, top = get_column_letter(column + 1), block * _HEIGHT + 1
        for row, value in enumerate(values, top):
            if value is not None:
                self.data[f"{letter}{row}"] = Formula('""', "") if value == "" else value
        end = f":{letter}{top + len(values) - 1}" if len(values) > 1 else ""
        return f"D!{letter}{top}{end}"
