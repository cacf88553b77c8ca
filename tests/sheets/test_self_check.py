"""The known values, and the workbook that compares a live add-in with them."""

import io
import zipfile
from fractions import Fraction
from operator import eq
from statistics import fmean, variance

import openpyxl
import pytest

from kappa_xl.catalogue import FUNCTIONS
from kappa_xl.sheets import self_check_values as values
from kappa_xl.sheets.self_check import call_text, self_check_workbook
from kappa_xl.sheets.self_check_values import KNOWN_VALUES, Sample
from tests.support import ROOT, convert_with_libreoffice, reference, run_command

SHIPPED = ROOT / "workbooks" / "self-check.xlsx"


def rows_of(sample):
    return [list(row) for row in sample.rows]


def peer(sample, name, program):
    (record,) = (
        each
        for each in reference("peers")["records"]
        if each.get("table", each.get("ratings")) == rows_of(sample)
    )
    return next(each for each in record["results"] if each["peer"].startswith(program))["values"][
        name
    ]


def test_every_function_has_a_known_value():
    assert {known.function for known in KNOWN_VALUES} == FUNCTIONS.keys()


def test_every_known_number_is_someone_elses():
    (fda,) = (
        case
        for case in reference("method_comparisons")["cases"]
        if case["table"] == rows_of(values.ASSAYS)
    )
    (score,) = (
        each
        for each in reference("score_intervals")["records"]
        if (each["table"], each["weights"]) == (rows_of(values.ANXIETY), "linear")
    )
    beta = reference("beta_intervals")["records"][0]
    further = {
        name: part["cases"]
        for name, part in reference("further_methods").items()
        if name != "about"
    }
    pairs = list(zip(values.CODER_A.rows, values.CODER_B.rows, strict=True))
    *models, key = values.MODELS
    matches = [sum(map(eq, model.rows, key.rows)) for model in models]
    expected = {
        "KAPPA(proposals)": peer(values.PROPOSALS, "kappa.none", "R vcd"),
        "KAPPA_WEIGHTED(anxiety)": peer(values.ANXIETY, "kappa.linear", "R vcd"),
        'KAPPA_WEIGHTED(anxiety,"quadratic")': peer(values.ANXIETY, "kappa.quadratic", "R vcd"),
        "KAPPA_SE(readings)": peer(values.READINGS, "se.none", "R vcd"),
        'INDEX(KAPPA_CI(assays,0.95,"none","wald"),1,1)': fda["computed"]["wald95"][0],
        'INDEX(KAPPA_CI(anxiety,0.95,"linear"),1,2)': score["upper"],
        'KAPPA_STAT(readings,"z")': peer(values.READINGS, "z0.none", "R irr"),
        "INDEX(KAPPA_REPORT(readings),6,2)": peer(values.READINGS, "kappa.none", "R vcd"),
        "INDEX(KAPPA_CATEGORIES(proposals),2,5)": Fraction(2 * 20, (20 + 5) + (20 + 10)),
        "INDEX(KAPPA_PPA_NPA(assays),1,2)": fda["computed_wilson95"]["ppa"][1],
        "INDEX(KAPPA_ACCURACY(diagnoses),3,2)": further["diagnostic"][1]["lr_positive"][1],
        'KAPPA_STAT(anxiety,"within1")': further["ordered_tables"][1]["within_one"][0],
        "INDEX(KAPPA_DIFFERENCE(proposals,readings),1,2)": further["independent_kappas"][0][
            "difference"
        ][1],
        "INDEX(KAPPA_BLAND_ALTMAN(wright,mini),3,3)": further["measurements"][0]["upper_limit"][2],
        "KAPPA_SAMPLE_SIZE(0.8,0.6,0.1)": further["items_to_pass_kappa"][1]["n"],
        "INDEX(KAPPA_PPA_SIZE(0.95,0.85),1,1)": further["items_for_a_rate"][0]["n"],
        "INDEX(KAPPA_TABLE(coder_a,coder_b),4,3)": pairs.count((("délai",), ("coût",))),
        "KAPPA_FLEISS(observers)": peer(values.OBSERVERS, "fleiss.none", "Python irrCAC"),
        'KAPPA_ALPHA(observers,"ordinal")': peer(values.OBSERVERS, "alpha.ordinal", "R irr"),
        "KAPPA_ICC(judges,3)": peer(values.JUDGES, "icc3", "R psych"),
        "INDEX(KAPPA_RELIABILITY(judges),3,2)": fmean(map(variance, values.JUDGES.rows)) ** 0.5,
        # With even totals in the key, kappa is twice the agreement, less 1.
        "INDEX(KAPPA_COMPARE(model_a,model_b,model_key),4,2)": 2 * (matches[0] - matches[1]) / 20,
        "INDEX(KAPPA_RATERS(observers),4,4)": beta["expected"]["ac"][1],
    }
    numbers = {call_text(k): k.expected for k in KNOWN_VALUES if not isinstance(k.expected, str)}
    assert numbers == pytest.approx({call: float(v) for call, v in expected.items()}, abs=1e-10)


@pytest.mark.parametrize("wrong", [None, "", "0.4", "#N/A", 0.400002, float("nan"), [0.4]])
def test_a_wrong_result_does_not_meet_a_known_value(wrong):
    assert not any(known.is_met_by(wrong) for known in KNOWN_VALUES)


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_shipped_workbook_is_current():
    message = "run: python -m kappa_xl.sheets.self_check workbooks/self-check.xlsx"
    assert parts(SHIPPED.read_bytes()) == parts(self_check_workbook()), message


def test_no_result_is_stored():
    formulas = openpyxl.load_workbook(SHIPPED).worksheets[0]
    stored = openpyxl.load_workbook(SHIPPED, data_only=True).worksheets[0]
    cells = [
        cell.coordinate for row in formulas.iter_rows() for cell in row if cell.data_type == "f"
    ]
    assert len(cells) > 2 * len(KNOWN_VALUES)
    assert {stored[cell].value for cell in cells} == {None}


def test_the_recompute_leaves_it_alone(tmp_path):
    copy = tmp_path / "self-check.xlsx"
    copy.write_bytes(SHIPPED.read_bytes())
    assert run_command("recompute", copy, "--in-place").exit_code == 0
    assert copy.read_bytes() == SHIPPED.read_bytes()


def test_the_names_hold_the_samples():
    workbook = openpyxl.load_workbook(SHIPPED)
    samples = {
        each for known in KNOWN_VALUES for each in known.arguments if isinstance(each, Sample)
    }
    for sample in samples:
        ((sheet, address),) = workbook.defined_names[sample.name].destinations
        cells = workbook[sheet][address.replace("$", "")]
        rows = [[cell] for cell in cells] if sample.whole_column else cells
        assert [[cell.value for cell in row] for row in rows] == rows_of(sample)


def with_results(path, results):
    """A copy in which the calls are replaced by the given results."""
    workbook = openpyxl.load_workbook(SHIPPED)
    ((sheet, address),) = workbook.defined_names["results"].destinations
    for (cell,), result in zip(workbook[sheet][address.replace("$", "")], results, strict=True):
        cell.value = result
    workbook.save(path)
    return path


@pytest.mark.libreoffice
def test_it_passes_only_when_every_result_is_right(tmp_path):
    live_errors = {"#DIV/0!": "=1/0", "#NUM!": "=1E308*10"}
    right = [live_errors.get(known.expected, known.expected) for known in KNOWN_VALUES]
    # Near misses: a number just outside the tolerance, and an error that is only text.
    wrong = [
        f'="{known.expected}"' if known.expected in live_errors
        else "other" if isinstance(known.expected, str)
        else known.expected + 2e-6
        for known in KNOWN_VALUES
    ]  # fmt: skip
    cases = {"right": right, "wrong": wrong, "last": [*right[:-1], None]}
    paths = [with_results(tmp_path / f"{name}.xlsx", case) for name, case in cases.items()]
    converted = convert_with_libreoffice([*paths, SHIPPED], "xlsx", tmp_path / "out")

    sheets = [openpyxl.load_workbook(path, data_only=True).worksheets[0] for path in converted]
    count = len(KNOWN_VALUES)
    assert [(sheet["A3"].value, int(sheet["A4"].value.split()[0])) for sheet in sheets] == [
        ("PASS", count),
        ("FAIL", 0),
        ("FAIL", count - 1),
        ("FAIL", 0),  # as shipped, where there is no add-in
    ]
