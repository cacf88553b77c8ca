"""The colours and cell styles that all our workbooks share."""

from dataclasses import dataclass, replace
from typing import Literal, Self

FONT = "Calibri"

INK = "1F2933"
NAVY = "1F3A5F"
GREY = "5F6B7A"
RULE = "D0D7DE"
MIST = "EEF2F6"
WHITE = "FFFFFF"
CREAM = "FFFBE6"


@dataclass(frozen=True)
class Tone:
    """A text colour and the fill that it is legible on."""

    colour: str
    fill: str


GOOD = Tone("17633A", "DCF2E3")
BAD = Tone("B3261E", "FBE0DD")
CAUTION = Tone("7A4B00", "FFEFC7")


@dataclass(frozen=True)
class Style:
    size: float = 10
    bold: bool = False
    italic: bool = False
    colour: str = INK
    fill: str | None = None
    align: Literal["left", "center", "right"] = "left"
    vertical: Literal["top", "center", "bottom"] = "center"
    indent: int = 0
    rotation: int = 0
    fit: Literal["wrap", "shrink"] | None = None
    border: Literal["under", "box"] | None = None
    border_colour: str = RULE
    number_format: str = "General"
    locked: bool = True

    def showing(self, number_format: str) -> Self:
        return replace(self, number_format=number_format)

    def toned(self, tone: Tone) -> Self:
        return replace(self, colour=tone.colour, fill=tone.fill)


WHOLE = "#,##0"
DECIMAL = "0.000"
PERCENT = "0.0%"
AS_TYPED = "@"
# It shows what General does.
PLAIN = "General;\\-General"

BODY = Style()
TITLE = Style(size=18, bold=True, colour=NAVY)
SECTION = Style(
    size=11, bold=True, colour=NAVY, vertical="bottom", border="under", border_colour=NAVY
)
PARAGRAPH = Style(fit="wrap", vertical="top")
NOTE = Style(size=9, colour=GREY, fit="wrap", vertical="top")
NOTICE = Style(bold=True, colour=BAD.colour, fit="wrap")

# A table: headings, then rows of a label and its figures.
HEADING = Style(bold=True, colour=NAVY, fill=MIST, align="center", fit="wrap", border="under")
LEFT_HEADING = replace(HEADING, align="left")
LABEL = Style(border="under", fit="wrap")
HINT = replace(LABEL, size=9, colour=GREY, indent=1)
FIGURE = Style(border="under", align="center", fit="shrink")
INPUT = Style(fill=CREAM, border="box", locked=False)
