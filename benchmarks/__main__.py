"""`./run bench`. docs/performance.md holds the current figures."""

import argparse
import os
import secrets
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

_PARTS = {
    "real": "fits and missed optima on the public cohorts",
    "engine": "fits and missed optima on simulated cohorts",
    "small": "./run paper, a run with nothing to do, and --until fits",
    "features": "event files, conditions, visits, permutation tests, Word and plan",
    "chain": "every stage of the command",
    "api": "every function of the API",
}
_SLOW_PARTS = {
    "effects": "false-positive rates and power of effects.tsv (only when named)",
    "rates": "how often two learning rates are claimed in training (only when named)",
    "likings": "the same in the test phase (only when named)",
    "errors": "those three, and the other coverages and error rates (only when named)",
    "power": "the plan's power against whole simulated studies (only when named)",
}
# Imported only when named, since some need the test environment.
_MODULES = {
    "effects": ["effect_rates"],
    "rates": ["two_rates"],
    "likings": ["likings"],
    "errors": ["effect_rates", "two_rates", "likings", "rivals"],
    "power": ["power"],
}


def main() -> None:
    parser = argparse.ArgumentParser(
        "./run bench", description="All default parts take 20 to 45 minutes."
    )
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="; ".join(f"{name}: {text}" for name, text in (_PARTS | _SLOW_PARTS).items()),
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[60, 1000, 10000], metavar="N")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one"
    )
    parser.add_argument(
        "--against", type=Path, metavar="DIR", help="another version's code, for small and chain"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS | _SLOW_PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads
    from benchmarks import error_rates, model_preference, predictive_rates, speed
    from valearn.base.errors import InputError
    from valearn.base.progress import Progress

    Progress.say = staticmethod(lambda line: None)
    print(
        f"Seed {options.seed}; {os.cpu_count()} cores. The baseline is timed on 61 subjects per "
        "cohort, and scaled."
    )
    with TemporaryDirectory() as folder:
        bench = speed.Bench(options.seed, tuple(options.sizes), Path(folder), options.against)
        for part in options.parts or list(_PARTS):
            try:
                if part in _SLOW_PARTS:
                    for module in _MODULES[part]:
                        for title, rows in import_module(f"benchmarks.{module}").measure(
                            options.seed
                        ):
                            speed.show(title, rows)
                else:
                    getattr(bench, part)()
                if part == "errors":
                    speed.show(
                        "Error rates on simulated cohorts", error_rates.measure(options.seed)
                    )
                    speed.show("Preferences for models", model_preference.measure(options.seed))
                    speed.show("Predictive checks", predictive_rates.measure(options.seed))
            except InputError as error:
                print(f"\nSkipped '{part}': {error}")


if __name__ == "__main__":
    main()
