"""The quick ways with large tables and many files give what the plain ways give."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import GONOGO_COLUMNS, first_subjects, run, table, write_cohort
from valearn.base import parsed
from valearn.base.spelling import tab_separated
from valearn.base.tables import read_table, write_table
from valearn.data.readers import grid


def by_pandas(rows, header=False):
    text = rows.to_csv(sep="\t", na_rep="n/a", index=False, header=header, lineterminator="\n")
    return text.encode()


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    n = 20_000
    wide = rng.normal(size=n) * 10.0 ** rng.integers(-8, 18, n)
    edges = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-4, 9.9e-5, 999.999999, 1000, 0.1 + 0.2, 5e-324]
    words = np.array(["a", "é ü", "日本", "007", None], object)
    columns = {f"digits{k}": wide.round(k) for k in range(8)} | {
        "wide": wide,
        "edges": rng.choice(edges, n),
        "whole": rng.integers(-500, 500, n),
        "gaps": pd.array(rng.choice(np.array([1, -7, None]), n), "Int64"),
        "flag": rng.random(n) < 0.5,
        "cue": pd.Categorical(rng.choice(words, n)),
        "levels": pd.Categorical(rng.choice(np.array([1, 2, None]), n)),
        "note": pd.array(rng.choice(words, n), "str"),
        "objects": pd.Series(rng.choice(words, n), dtype=object),
        "last": rng.random(n).round(6),
    }
    return pd.DataFrame(columns)


def test_rows_are_spelt_as_pandas_spells_them(mixed):
    assert tab_separated(mixed, "n/a") == by_pandas(mixed)


@pytest.mark.parametrize("cell", ['a"b', "a\tb", "a\nb", "", "long" * 100, 1.0, True])
def test_unusual_cells_are_written_as_pandas_writes_them(cell, tmp_path):
    rows = pd.DataFrame({"x": pd.Series([1 if cell == 1 else "a", cell] * 3000, dtype=object)})
    write_table(tmp_path / "t.tsv", rows)
    assert (tmp_path / "t.tsv").read_bytes() == by_pandas(rows, header=True)


@settings(max_examples=300)
@given(st.lists(st.lists(st.text("a1é;\t #\\\x0b\ufeff", max_size=2), min_size=2, max_size=3)))
def test_a_short_file_is_split_as_pandas_parses_it(lines):
    body = "\n".join(map(",".join, lines))
    for text in (body, f"{body}\n"):
        if (split := grid._split(text, ",", 2)) is not None:
            expected = grid._parsed(text.encode(), ",", 2, "file", 2, None)
            assert np.array_equal(split, expected)
    assert np.array_equal(grid._split("a,\n,b c\n", ",", 2), [["a", ""], ["", "b c"]])


@pytest.mark.parametrize("categories", [False, True])
def test_a_kept_table_is_the_file_itself(mixed, categories, tmp_path):
    path = tmp_path / "trials.tsv"
    folder = tmp_path / "parsed"
    maybe = mixed["flag"].astype(object).where(mixed["whole"] > 0)
    write_table(path, mixed.assign(maybe=maybe, subject="=1", visit=None))

    def assert_same(**options):
        found = parsed.read_kept(path, folder, categories=categories, **options)
        expected = read_table(path, categories=categories, **options)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)

    assert_same()
    (kept,) = folder.iterdir()
    written = kept.stat().st_mtime_ns
    assert_same()
    assert_same(usecols=["wide", "cue"])
    assert kept.stat().st_mtime_ns == written
    kept.write_bytes(kept.read_bytes().replace(mixed["wide"].to_numpy()[:4].tobytes(), bytes(32)))
    assert_same()
    assert_same(text=["whole"])
    write_table(path, mixed.iloc[::-1])
    assert_same()
    assert len(list(folder.iterdir())) == 1


def test_each_of_many_files_is_watched(gonogo, tmp_path):
    trials = first_subjects(gonogo.trials, 1)[GONOGO_COLUMNS[1:]].head(5)
    for number in range(502):
        trials.to_csv(tmp_path / f"s{number}.csv", index=False)
    write_cohort(tmp_path, {"path": "{subject}.csv"})

    def subjects():
        run("cohort", "lab.yaml", "--", "--until", "preprocess", cwd=tmp_path)
        return table(tmp_path, "lab", "trials")["subject"].value_counts()

    assert len(subjects()) == 502
    record = json.loads((tmp_path / "results/lab/provenance/preprocess.json").read_bytes())
    assert len(record["inputs"]) == 502
    (tmp_path / "s0.csv").unlink()
    assert len(subjects()) == 501
    trials.head(4).to_csv(tmp_path / "s1.csv", index=False)
    assert subjects()["s1"] == 4
