"""A template's sheet, which is printed as part of a record."""

from openpyxl.worksheet.page import PageMargins

from kappa_xl.render.sheet.page import Page

# A portrait page of this many characters is printed at about 80%.
WIDEST_UPRIGHT = 111


class RecordPage(Page):
    """No text is under 10 points, so that none prints under 8. Each page has the date."""

    least_font_size = 10
    section_height = 20
    place_in_footer = "&F, &A, printed on &D, page &P of &N"
    margins = PageMargins(left=0.5, right=0.5, top=0.4, bottom=0.55, footer=0.3)
