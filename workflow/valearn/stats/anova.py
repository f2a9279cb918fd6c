"""The one place that calls pingouin, and knows its column names."""

from typing import Any

import numpy as np
import pandas as pd

from valearn.stats.numbers import Result, require
from valearn.stats.simple import varies


def _pingouin() -> Any:
    import pingouin  # slow to import, and most stages never need it

    pingouin.options.clear()  # or it would round its intervals
    pingouin.options["round"] = None
    return pingouin


def _long(wide: pd.DataFrame) -> pd.DataFrame:
    n, k = wide.shape
    ids = {"subject": np.repeat(np.arange(n), k), "level": np.tile(np.arange(k), n)}
    return pd.DataFrame(ids | {"score": wide.to_numpy(float).ravel()})


def mixed_anova(wide: pd.DataFrame, group: pd.Series) -> dict[str, Result]:
    """Type II sums of squares; a column of `wide` for each level within subjects."""
    wide = wide[group.notna()].dropna()
    group, sizes = group[wide.index], group[wide.index].value_counts()
    require(
        len(sizes) > 1 and sizes.min() >= 2,
        "A group has fewer than two subjects with these scores.",
    )
    changes = wide.sub(wide.mean(axis=1), axis=0)
    for scores in (changes, wide.mean(axis=1)):
        require(
            varies((scores - scores.groupby(group).transform("mean")).to_numpy().ravel()),
            "The scores do not vary within groups.",
        )
    long = _long(wide).assign(group=np.repeat(group.to_numpy(), wide.shape[1]))
    table = _pingouin().mixed_anova(long, "score", "level", "subject", "group", correction=True)
    results = {}
    for effect, row in zip(
        ("group", "within", "interaction"), table.to_dict("records"), strict=True
    ):
        corrected = effect != "group" and wide.shape[1] > 2
        results[effect] = Result(
            "Mixed ANOVA, type II; p_corrected is Greenhouse-Geisser where there are three levels",
            len(wide),
            F=row["F"],
            df1=row["DF1"],
            df2=row["DF2"],
            p=row["p_unc"],
            p_corrected=row["p_GG_corr"] if corrected else row["p_unc"],
            partial_eta2=row["np2"],
            **{"epsilon": row["eps"], "p_sphericity": row["p_spher"]} if corrected else {},
        )
    return results


def intraclass_correlation(wide: pd.DataFrame) -> Result:
    """A column of `wide` for each visit."""
    wide = wide.dropna()
    require(len(wide) >= 5, "Fewer than five subjects have these visits.")
    require(all(varies(wide[visit]) for visit in wide), "The score is the same for every subject.")
    with np.errstate(divide="ignore", invalid="ignore"):
        table = (
            _pingouin().intraclass_corr(_long(wide), "subject", "level", "score").set_index("Type")
        )
    low, high = table.loc["ICC(A,1)", "CI95"]
    return Result(
        "Test-retest ICC(A,1), absolute agreement, with its 95% interval; consistency is ICC(C,1)",
        len(wide),
        icc=table.loc["ICC(A,1)", "ICC"],
        low=low,
        high=high,
        consistency=table.loc["ICC(C,1)", "ICC"],
    )
