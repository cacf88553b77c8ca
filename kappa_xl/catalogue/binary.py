"""The statistics of a 2 x 2 table."""

from kappa_xl.catalogue.declaration import Statistic
from kappa_xl.catalogue.inputs import of_two_by_two
from kappa_xl.catalogue.units import NUMBER, P_VALUE
from kappa_xl.core.binary import bias_index, mcnemar_p, prevalence_index

PREVALENCE = Statistic(
    "prevalence", "Prevalence index", NUMBER, lambda d: prevalence_index(d.table), of_two_by_two
)
BIAS = Statistic("bias", "Bias index", NUMBER, lambda d: bias_index(d.table), of_two_by_two)
MCNEMAR = Statistic(
    "mcnemar",
    "McNemar's test (exact p)",
    P_VALUE,
    lambda d: mcnemar_p(d.table),
    of_two_by_two,
    is_a_test=True,
)
OF_TWO_BY_TWO = (PREVALENCE, BIAS, MCNEMAR)
