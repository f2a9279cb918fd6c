"""A selected model with two learning rates, beside the fitted models that have one."""

from collections.abc import Collection, Sequence

from valearn.estimation.model_selection import by_subject
from valearn.spec import keys
from valearn.spec.paper import Paper
from valearn.stats.model_lead import narrowest_lead
from valearn.stats.numbers import Numbers, Result, require
from valearn.validation.findings import Specification

_LEAD = (
    "Mean AIC of a model with one learning rate and of the selected model, on the same sessions, "
    "and the sign-flip test of the selected model's lead"
)
_VERDICT = (
    "1 if two rates fit this phase better in their planned test, with every rival model, and the "
    "selected model reliably leads its own twin with one rate"
)


def _lead(
    spec: Specification, variant: str, selected: str, twins: Sequence[str]
) -> tuple[str, Result]:
    """Over the closest of `twins`, the first of which is the selected model's own."""
    fitted = spec.fitted
    require(
        fitted.has(variant, twins[0]), "The selected model's twin with one rate was not fitted."
    )
    fits = fitted.fits
    fits = fits[(fits[fitted.task.variant] == variant) & fits["model"].isin([selected, *twins])]
    aic = by_subject(fits, "aic").dropna()
    name, lead = narrowest_lead(aic, selected, spec.settings["seed"])
    is_repeated = fitted.subjects["subject"].duplicated().any()
    return name, Result(
        _LEAD,
        len(aic),
        mean_aic=aic[name].mean(),
        selected_aic=aic[selected].mean(),
        first_sessions=is_repeated and not fits.duplicated(["subject", "model"]).any(),
        **lead,
    )


def second_rate(
    numbers: Numbers,
    paper: Paper,
    spec: Specification,
    variant: str,
    selected: str,
    standing: Collection[str],
) -> None:
    """`standing` are the paper's findings that hold, also with every rival."""
    twin = paper.one_rate_twin(selected)
    if not twin:
        return
    key = keys.SECOND_RATE(variant=variant)
    established = False
    with numbers.attempt(key(model=twin)):
        name, lead = _lead(spec, variant, selected, [twin])
        established = bool(lead["reliable"]) and f"two_rates_{variant}" in standing
        if lead["reliable"] and not established:
            others = map(paper.one_rate_twin, spec.fitted.fits["model"].unique())
            name, lead = _lead(spec, variant, selected, [twin, *filter(None, others)])
        numbers.add(key(model=name), lead)
    numbers.add(key, Result(_VERDICT, len(spec.fitted.first.subjects), established=established))
