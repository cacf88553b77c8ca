"""Make every picture in the docs again, in a real Calc: python -m tests.docs.pictures

It needs what the tests of Calc need, and poppler-utils and imagemagick.
"""

import subprocess
import time

from kappa_xl.render.sheet import look
from kappa_xl.render.sheet.page import Page, area, new_workbook
from kappa_xl.render.sheet.saving import saved
from tests.hosts.calc import menu, office
from tests.setup_sheet.jobs import JOBS, numbered, rated
from tests.support import ROOT

FOLDER = ROOT / "docs" / "images"
SUMMARIES = {
    "method-comparison.png": ("method-comparison-example.xlsx", "Summary"),
    "coding-study.png": ("two-coder-study-example.xlsx", "Details"),
}
SCREENSHOT = "formula-in-calc.png"
REPORT, SETUP, SUMMARY = REPORTS = ("report.png", "setup.png", "summary.png")


def grant_proposals():
    book = new_workbook("Grant proposals")
    page = Page(book, "Proposals", (9, 8, 8, 3, 12, 10))
    page.sheet.sheet_view.showGridLines = True
    page.sheet.sheet_view.zoomScale = 130
    for row, cells in enumerate([[None, "Yes", "No"], ["Yes", 20, 5], ["No", 10, 15]], 1):
        for column, cell in enumerate(cells, 1):
            page.write(
                area(row, column), cell, look.FIGURE if min(row, column) > 1 else look.HEADING
            )
    for row, label in enumerate(("Kappa", "Lower 95%", "Upper 95%", "Band"), 2):
        page.write(area(row, 5), label, look.LABEL)
        page.write(area(row, 6), None, look.FIGURE.showing("0.00"))
    page.formula("F3", "=INDEX(KAPPA_CI(B2:C3),1,1)", look.FIGURE.showing("0.00"))
    page.formula("F4", "=INDEX(KAPPA_CI(B2:C3),1,2)", look.FIGURE.showing("0.00"))
    page.formula("F5", "=KAPPA_BAND(B2:C3)", look.FIGURE)
    return saved(book)


def photograph_a_formula(calc):
    calc.open(grant_proposals())
    calc("select('F2')")
    calc.screen.focus("LibreOffice Calc")
    calc.screen.enter("=KAPPA(B2:C3)")
    time.sleep(1)
    calc("select('F2')")
    time.sleep(2)
    calc.screen.photograph(FOLDER / SCREENSHOT)
    convert(FOLDER / SCREENSHOT, "-crop", "620x268+0+0")


def photograph_reports(calc):
    menu.do_job(calc, JOBS["two coders"])
    photograph_the_window(calc, REPORT, "1000x860", "alt+k")
    menu.do_job(calc, JOBS["four codes and 99"])
    photograph_the_window(calc, SUMMARY, "1050x720")
    grades = [[a, 99 if at % 9 == 4 else b] for at, (a, b) in enumerate(rated([1, 2, 3], 2))]
    menu.open_data(calc, {"Data": numbered(["id", "Ann", "Bo"], grades)})
    menu.choose(calc, "report")
    photograph_the_window(calc, SETUP, "1280x1020")


def photograph_the_window(calc, picture, size, *keys):
    width, height = map(int, size.split("x"))
    calc(f"book.CurrentController.Frame.ContainerWindow.setPosSize(0, 0, {width}, {height}, 15)")
    calc.screen.focus("study report")
    if keys:
        calc.screen.press(*keys)
    time.sleep(2)
    calc.screen.photograph(FOLDER / picture)
    calc.screen.press("Escape", "Escape")
    convert(FOLDER / picture, "-crop", f"{size}+0+0")


def print_a_summary(calc, picture, workbook, sheet):
    pdf = calc.user.home / "summary.pdf"
    calc.open((ROOT / "workbooks" / "templates" / workbook).read_bytes())
    calc(
        "kind = '[]com.sun.star.beans.PropertyValue'",
        f"only = uno.Any(kind, options(Selection=book.Sheets[{sheet!r}]))",
        "as_pdf = options(FilterName='calc_pdf_Export', FilterData=only)",
        f"book.storeToURL({pdf.as_uri()!r}, as_pdf)",
    )
    stem = (FOLDER / picture).with_suffix("")
    subprocess.run(["pdftoppm", "-png", "-r", "130", "-singlefile", pdf, stem], check=True)
    # The page's footer holds a temporary file name.
    convert(
        FOLDER / picture,
        "-gravity",
        "south",
        "-chop",
        "0x85",
        "-trim",
        "-bordercolor",
        "white",
        "-border",
        "18",
    )


def convert(path, *steps):
    subprocess.run(
        ["convert", path, *steps, "+repage", "-strip", "+dither", "-colors", "256", path],
        check=True,
    )


def main():
    with office.running_calc(office.installed_programs(), size="1280x1020") as calc:
        photograph_a_formula(calc)
        photograph_reports(calc)
        for picture, workbook in SUMMARIES.items():
            print_a_summary(calc, picture, *workbook)


if __name__ == "__main__":
    main()
