"""Which cores lack an instruction set that other cores of their CPU model have."""

from collections import defaultdict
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
    recorded = [kind for kind in kinds.itertuples(index=False) if kind[1] != UNRECORDED]
    of_model: dict[str, set[str]] = defaultdict(set)
    for model, names in recorded:
        of_model[model] |= set(names.split()) - {"none"}
    lacking = {
        (model, names): " ".join(sorted(of_model[model] - set(names.split())))
        for model, names in recorded
    }
    own = survey.series[columns].itertuples(index=False)
    series = survey.series.assign(lacking=[lacking.get(kind, "") for kind in own])
    reason = "lacks the instructions {lacking}, which its CPU model has"
    return first_that_applies(series, [(series["lacking"] != "", Verdict.SLOW, reason)])
