"""Mixed models of accuracy and response time, with a random intercept per subject.

Valence is +1 for avoid and -1 for win; action is +1 for No-Go and -1 for Go.
"""

from collections.abc import Callable
from typing import NamedTuple

import mixedlm
import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from valearn.base.errors import NotPossible
from valearn.base.tallies import holds
from valearn.papers.raab2020 import keys as paper_keys
from valearn.stats.analysis import Analysis
from valearn.stats.designs import INTERCEPT, design_for, own_terms
from valearn.stats.disclosure import TOO_SMALL, has_small_group
from valearn.stats.numbers import PAPERS_OWN, SIGNIFICANT, Result, require
from valearn.stats.simple import varies
from valearn.tasks.gonogo.measures import is_correct, trial_types

_SLOWEST_SECONDS = 20  # a median response time below this is in seconds
_FEWEST_SUBJECTS = 6
_SINGULAR = 1e-6  # a variance between subjects that is zero but for the optimiser
_NO_RESIDUAL = 1e-9  # a variance of log times; rounding to milliseconds alone gives more


class _Fit(NamedTuple):
    estimates: np.ndarray
    errors: np.ndarray
    log_likelihood: float
    converged: bool
    variances: dict[str, float]


def _formula(rows: pd.DataFrame) -> str:
    return f"y ~ {' + '.join(column for column in rows if column.startswith('x'))} + (1 | subject)"


def _binomial(cells: pd.DataFrame) -> _Fit:
    """Trials are pooled per subject and type, which leaves the likelihood's shape unchanged."""
    fit = mixedlm.glmer(_formula(cells), cells, mixedlm.families.Binomial(), weights="trials")
    n = cells["trials"]
    hits = cells["trials"] * cells["y"]
    orderings = special.gammaln(n + 1) - special.gammaln(hits + 1) - special.gammaln(n - hits + 1)
    return _Fit(
        np.asarray(fit.beta),
        np.sqrt(np.diag(fit.vcov())),
        float(fit.logLik()) - orderings.sum(),
        fit.converged,
        {"subject_variance": fit.theta[0] ** 2},
    )


def _gaussian(cells: pd.DataFrame) -> _Fit:
    """Maximum likelihood from each cell's mean, trials and variance, which are sufficient.

    A library would need every trial: a gigabyte for 10,000 subjects.
    """
    counts = cells["trials"].to_numpy(float)
    total = counts.sum()
    within = counts @ cells["variance"].to_numpy()
    columns = np.column_stack([np.ones(len(cells)), cells.filter(regex="^x"), cells["y"]])
    subject = pd.factorize(cells["subject"])[0]
    sizes = np.bincount(subject, counts)
    means = np.column_stack([np.bincount(subject, counts * x) / sizes for x in columns.T])

    def given(share: float) -> _Fit:
        """Least squares, once the subjects' share of the variance is fixed."""
        ratio = share / (1 - share)
        removed = (1 - (1 + ratio * sizes) ** -0.5)[:, None] * means
        whitened = (columns - removed[subject]) * np.sqrt(counts)[:, None]
        x = whitened[:, :-1]
        y = whitened[:, -1]
        inverse = np.linalg.inv(x.T @ x)
        estimates = inverse @ (x.T @ y)
        residual = (within + ((y - x @ estimates) ** 2).sum()) / total
        require(residual > _NO_RESIDUAL, "Subject and trial type leave the times no variance.")
        deviance = total * (np.log(2 * np.pi * residual) + 1) + np.log1p(ratio * sizes).sum()
        variances = {"subject_variance": ratio * residual, "residual_variance": residual}
        return _Fit(estimates, np.sqrt(residual * np.diag(inverse)), -deviance / 2, True, variances)

    found = optimize.minimize_scalar(
        lambda share: -given(share).log_likelihood, bounds=(0, 1), options={"xatol": 1e-10}
    )
    return given(found.x)._replace(converged=bool(found.success))


def _terms(
    rows: pd.DataFrame, people: pd.DataFrame, powers: list[str], covariates: list[str]
) -> pd.DataFrame:
    own = people.loc[rows["subject"]].set_axis(rows.index)
    design = {
        "valence": rows["valence"],
        "action": rows["action"],
        "valence:action": rows["valence"] * rows["action"],
    }
    terms = dict(design)
    for power in powers:
        terms |= {power: own[power]} | {
            f"{name}:{power}": values * own[power] for name, values in design.items()
        }
    return pd.DataFrame(terms | {name: own[name] for name in covariates})


def _people(analysis: Analysis) -> tuple[pd.DataFrame, list[str]]:
    subjects = analysis.subjects.set_index("subject")
    variables = analysis.associations.variables
    x = variables.predictor
    for powers in ([x, f"{x}2"], [x]) if x else ():
        try:
            return design_for(subjects, str(x), variables.covariates, len(powers) > 1).drop(
                columns=INTERCEPT
            ), [*map(str, powers)]
        except NotPossible:
            continue
    return subjects[[]], []


def _revealing_terms(analysis: Analysis, people: pd.DataFrame) -> list[str]:
    """The terms that would give the mean of a covariate's small group."""
    subjects, terms = analysis.subjects.set_index("subject"), []
    for column in analysis.associations.variables.covariates:
        labels = subjects.loc[people.index, column]
        if not pd.api.types.is_numeric_dtype(labels) and has_small_group(labels):
            terms += [INTERCEPT, *own_terms(subjects, column, people)]
    return terms


def _compare(
    analysis: Analysis,
    name: str,
    rows: pd.DataFrame,
    fitter: Callable[[pd.DataFrame], _Fit],
    method: str,
) -> None:
    """Add the predictor, then its square, and report the largest model that a test supports."""
    method = f"{PAPERS_OWN} {method}"
    people, powers = _people(analysis)
    rows = rows[rows["subject"].isin(people.index)]
    n = rows["subject"].nunique()
    covariates = [column for column in people if column not in powers]
    require(
        n >= _FEWEST_SUBJECTS + len(covariates), "There are too few subjects for a mixed model."
    )
    require(varies(rows["y"]), "The score is the same on every trial.")
    fits: list[tuple[list[str], _Fit]] = []
    for count in range(len(powers) + 1):
        terms = _terms(rows, people, powers[:count], covariates)
        require(
            np.linalg.matrix_rank(terms.drop_duplicates().assign(_one=1)) > terms.shape[1],
            "This needs each valence with each correct response.",
        )
        numbered = terms.set_axis([f"x{i}" for i in range(terms.shape[1])], axis=1)
        try:
            fits.append(([INTERCEPT, *terms], fitter(pd.concat([rows, numbered], axis=1))))
        except (ValueError, ArithmeticError, RuntimeError) as error:
            raise NotPossible(f"The mixed model could not be fitted ({error}).") from None
    best = 0
    for count, power in enumerate(powers, 1):
        chi2 = 2 * (fits[count][1].log_likelihood - fits[count - 1][1].log_likelihood)
        df = len(fits[count][0]) - len(fits[count - 1][0])
        best = count if (p := stats.chi2.sf(chi2, df)) < SIGNIFICANT else best
        analysis.numbers.add(
            paper_keys.MIXED_ADDITION(outcome=name, term=power),
            Result(f"Likelihood-ratio test; {method}", n, chi2=chi2, df=df, p=p),
        )
    names, fit = fits[best]
    converged = all(each.converged for _, each in fits)
    analysis.numbers.add(
        paper_keys.MIXED(outcome=name),
        Result(
            method,
            n,
            converged=converged,
            log_likelihood=fit.log_likelihood,
            **fit.variances,
            singular=fit.variances["subject_variance"] < _SINGULAR,
        ),
    )
    revealing = _revealing_terms(analysis, people) if covariates else []
    for term, b, se in zip(names, fit.estimates, fit.errors, strict=True):
        wald = Result(
            f"{method}; Wald test", n, b=b, se=se, z=b / se, p=2 * stats.norm.sf(abs(b / se))
        )
        with analysis.numbers.attempt(paper_keys.MIXED_TERM(outcome=name, term=term)):
            require(term not in revealing, TOO_SMALL)
            analysis.numbers.add(paper_keys.MIXED_TERM(outcome=name, term=term), wald)


def mixed_models(analysis: Analysis) -> None:
    is_typed = trial_types(analysis.trials).notna()
    trials = analysis.trials if is_typed.all() else analysis.trials[is_typed]
    subject = trials["subject"].astype("category")
    rows = pd.DataFrame(
        {
            "subject": subject.cat.reorder_categories(sorted(subject.cat.categories)),
            "valence": 2.0 * holds(trials["valence"], "avoid") - 1,
            "action": 2.0 * holds(trials["correct_action"], "nogo") - 1,
        }
    )
    with analysis.numbers.attempt(paper_keys.MIXED(outcome="accuracy")):
        cells = (
            rows.assign(y=is_correct(trials)).groupby(list(rows))["y"].agg(y="mean", trials="size")
        )
        _compare(
            analysis,
            "accuracy",
            cells.reset_index().astype({"subject": str}),
            _binomial,
            "Binomial mixed model, Laplace approximation",
        )
    with analysis.numbers.attempt(paper_keys.MIXED(outcome="log_rt")):
        require("rt" in trials and trials["rt"].notna().any(), "The trials have no response times.")
        rt = trials["rt"].where(holds(trials["response"], "go"))
        timed = rows.assign(y=np.log(rt * (1000 if rt.median() < _SLOWEST_SECONDS else 1))).dropna()
        times = timed.groupby(list(rows))["y"]
        cells = times.agg(y="mean", trials="size").assign(variance=times.var(ddof=0))
        _compare(
            analysis,
            "log_rt",
            cells.reset_index().astype({"subject": str}),
            _gaussian,
            "Linear mixed model of log ms on Go responses, maximum likelihood",
        )
