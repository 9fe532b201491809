"""Which cores lack an instruction set that other cores of their CPU model have."""

from collections.abc import Iterable

import pandas as pd

from parexp.fleet.records import UNRECORDED, Survey
from parexp.fleet.verdict import Verdict, first_that_applies


def judge_instructions(survey: Survey, references: Iterable[Survey]) -> pd.DataFrame:
    """A verdict and reason per series.

    Such a core runs other kernels than its peers, so no comparison of speeds would find it.
    """
    columns = ["cpu_model", "instructions"]
    kinds = pd.concat([one.series[columns] for one in (survey, *references)]).drop_duplicates()
    not_sets = ("none", UNRECORDED)
    of_model = kinds.groupby("cpu_model")["instructions"].agg(" ".join)
    lacking = {
        (model, names): " ".join(sorted({*of_model[model].split()} - {*names.split(), *not_sets}))
        for model, names in kinds[kinds["instructions"] != UNRECORDED].itertuples(index=False)
    }
    own = survey.series[columns].itertuples(index=False)
    series = survey.series.assign(lacking=[lacking.get(kind, "") for kind in own])
    reason = "lacks the instructions {lacking}, which its CPU model has"
    return first_that_applies(series, [(series["lacking"] != "", Verdict.SLOW, reason)])
