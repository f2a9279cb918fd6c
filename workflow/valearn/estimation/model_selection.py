"""Compare models by fixed effects (AIC, BIC, wins) and by random effects."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import special

from valearn.spec.task import Task

RULES = {
    "mean_aic": "mean AIC",
    "median_aic": "median AIC",
    "mean_bic": "mean BIC",
    "wins": "wins per subject",
    "pxp": "protected exceedance probability",
}
_HIGHER_IS_BETTER = ("wins", "pxp", "held_out_log_likelihood")
METHODS = {
    "k": "Number of free parameters",
    "mean_aic": "Mean of AIC = 2 NLL + 2k, at each subject's optimum",
    "median_aic": "Median of AIC = 2 NLL + 2k, at each subject's optimum",
    "mean_bic": "Mean of BIC = 2 NLL + k ln(trials)",
    "mean_aic_difference": "Mean paired difference in AIC from the selected model",
    "sem_aic_difference": "SEM of the paired difference in AIC from the selected model",
    "median_aic_difference": "Median paired difference in AIC from the selected model",
    "wins": "Subjects for whom this model has the lowest AIC",
    "frequency": "Expected share of the population that uses this model (Stephan et al. 2009)",
    "pxp": "Protected exceedance probability (Rigoux et al. 2014), with -AIC/2 as log evidence",
    "selected": "1 for the model that the cohort's selection rule picks",
    "integrated_bic": "-2 log marginal likelihood + population parameters x ln(trials)",
    "held_out_log_likelihood": "Posterior predictive log likelihood per trial of the last fifth",
}


def _exceedance(counts: np.ndarray) -> np.ndarray:
    """The chance that each share of a Dirichlet is the largest, by integrating over gammas."""
    nodes, weights = special.roots_legendre(200)
    own = special.gammaincinv(counts[:, None], (nodes + 1) / 2)
    below = special.gammainc(counts[None, :, None], own[:, None, :])
    below[np.diag_indices(len(counts))] = 1
    chances = below.prod(axis=1) @ weights
    return np.asarray(chances / chances.sum())


def random_effects(log_evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Model frequencies, protected exceedance probabilities, and the risk that all is chance."""
    n_models = log_evidence.shape[1]
    counts = np.ones(n_models)
    evidence = special.softmax(log_evidence, axis=1)
    for _ in range(10_000):
        shares = np.exp(special.digamma(counts) - special.digamma(counts.sum()))
        per_subject = 1 / (evidence @ shares)
        previous = counts
        counts = 1 + shares * (per_subject @ evidence)
        if np.abs(counts - previous).max() < 1e-9 * counts.sum():
            break
    membership = evidence * shares * per_subject[:, None]
    with_differences = (
        (membership * log_evidence + special.entr(membership)).sum()
        + special.gammaln(counts).sum()
        - special.gammaln(counts.sum())
        + special.gammaln(n_models)
    )
    all_equal = (special.logsumexp(log_evidence, axis=1) - np.log(n_models)).sum()
    risk = float(special.expit(all_equal - with_differences))
    return counts / counts.sum(), (1 - risk) * _exceedance(counts) + risk / n_models, risk


def by_subject(fits: pd.DataFrame, column: str) -> pd.DataFrame:
    """Subjects by models, both in the order of `fits`: the mean over each subject's sessions."""
    wide = fits.groupby(["subject", "model"], observed=True)[column].mean().unstack()
    return wide.reindex(index=fits["subject"].unique(), columns=fits["model"].unique())


def winner(table: pd.DataFrame, rule: str) -> str:
    best = table[rule].idxmax() if rule in _HIGHER_IS_BETTER else table[rule].idxmin()
    return str(table.loc[best, "model"])


def _fixed_effects(aic: np.ndarray, bic: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "mean_aic": aic.mean(axis=0),
        "median_aic": np.median(aic, axis=0),
        "mean_bic": bic.mean(axis=0),
        "wins": np.bincount(aic.argmin(axis=1), minlength=aic.shape[1]),
    }


def _shares(aic: np.ndarray, sessions: np.ndarray) -> dict[str, np.ndarray]:
    """One model is taken to hold for all of a subject's sessions, so their evidence adds up."""
    frequency, pxp, _ = random_effects(-aic * sessions[:, None] / 2)
    return {"frequency": frequency, "pxp": pxp}


def selected_by(rule: str, aic: np.ndarray, bic: np.ndarray, sessions: np.ndarray) -> int:
    """The winning column of subjects x models, without the time that a whole table takes."""
    scores = (_shares(aic, sessions) if rule == "pxp" else _fixed_effects(aic, bic))[rule]
    return int(scores.argmax() if rule in _HIGHER_IS_BETTER else scores.argmin())


def _compare_variant(fits: pd.DataFrame, rule: str) -> pd.DataFrame:
    aic = by_subject(fits, "aic").dropna()
    bic = by_subject(fits, "bic").dropna()
    sessions = fits.groupby("subject", observed=True).size()[aic.index] / aic.shape[1]
    table = pd.DataFrame(
        {
            "k": fits.groupby("model")["k"].first()[aic.columns],
            "n": len(aic),
            **_fixed_effects(aic.to_numpy(), bic.to_numpy()),
            **_shares(aic.to_numpy(), sessions.to_numpy()),
        }
    ).reset_index()
    selected = winner(table, rule)
    difference = aic.sub(aic[selected], axis=0)
    for summary in ("mean", "sem", "median"):
        table[f"{summary}_aic_difference"] = difference.agg(summary).to_numpy()
    return table.assign(selected=table["model"] == selected)


def compare_models(
    fits: pd.DataFrame,
    task: Task,
    rule: str,
    analysed: Collection[str],
    planned: Collection[str] = (),
) -> pd.DataFrame:
    """One row per variant and model, with the subject as the unit.

    `planned` are the outcomes of hypotheses; each such parameter gets a model that has it.
    """
    tables = []
    for variant, own in fits.groupby(task.variant, sort=False):
        table = _compare_variant(own, rule)
        table.insert(0, task.variant, variant)
        of_interest = table["selected"] | (table["model"] == task.standard_model)
        for name in own.columns.intersection(list(planned)):
            has_it = table["model"].isin(own.dropna(subset=name)["model"])
            if has_it.any() and not (has_it & of_interest).any():
                of_interest |= table["model"] == winner(table[has_it], rule)
        tables.append(table.assign(analysed=of_interest & (table["k"] > 0) & (variant in analysed)))
    return pd.concat(tables, ignore_index=True)
