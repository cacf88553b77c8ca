"""Cohen's kappa and its relatives. See docs/python.md."""

from kappa_xl.catalogue.cohen import methods_sentence, report_rows
from kappa_xl.catalogue.library import (
    bland_altman,
    brennan_prediger,
    compare_raters,
    conger_kappa,
    fleiss_kappa,
    fleiss_z,
    gwet_ac,
    icc,
    krippendorff_alpha,
    measurement_error,
    weighted_alpha,
)
from kappa_xl.core.accuracy import diagnostic_accuracy
from kappa_xl.core.bands import band
from kappa_xl.core.binary import agreement_rates, bias_index, mcnemar_p, prevalence_index
from kappa_xl.core.categories import category_agreement
from kappa_xl.core.cohen import Agreement, CohenKappa, agreement, cohen_kappa
from kappa_xl.core.comparing import kappa_difference
from kappa_xl.core.errors import InputError, KappaError, OutOfRangeError, UndefinedError
from kappa_xl.core.grades import grade_agreement
from kappa_xl.core.icc import Icc
from kappa_xl.core.intervals import Interval
from kappa_xl.core.many_raters import Coefficient
from kappa_xl.core.planning import kappa_sample_size, ppa_sample_size
from kappa_xl.core.ratings import Ratings
from kappa_xl.core.table import CountTable
from kappa_xl.reading.count_tables.table import read_count_table
from kappa_xl.reading.sequences import cross_table, read_ratings
from kappa_xl.version import __version__

__all__ = [
    "Agreement",
    "Coefficient",
    "CohenKappa",
    "CountTable",
    "Icc",
    "InputError",
    "Interval",
    "KappaError",
    "OutOfRangeError",
    "Ratings",
    "UndefinedError",
    "__version__",
    "agreement",
    "agreement_rates",
    "band",
    "bias_index",
    "bland_altman",
    "brennan_prediger",
    "category_agreement",
    "cohen_kappa",
    "compare_raters",
    "conger_kappa",
    "cross_table",
    "diagnostic_accuracy",
    "fleiss_kappa",
    "fleiss_z",
    "grade_agreement",
    "gwet_ac",
    "icc",
    "kappa_difference",
    "kappa_sample_size",
    "krippendorff_alpha",
    "mcnemar_p",
    "measurement_error",
    "methods_sentence",
    "ppa_sample_size",
    "prevalence_index",
    "read_count_table",
    "read_ratings",
    "report_rows",
    "weighted_alpha",
]
