import pandas as pd
import pytest

import valearn
from helpers import GONOGO_COLUMNS, first_subjects, write_cohort
from valearn.cli.main import main


def init(folder):
    assert main(["init", str(folder / "My Data"), "--out", str(folder)]) == 0
    return folder / "my-data.yaml"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "My Data").mkdir()
    return tmp_path / "My Data"


def test_a_clear_folder_needs_no_editing(gonogo, data):
    trials = first_subjects(gonogo.trials, 3)[GONOGO_COLUMNS]
    for subject, own in trials.groupby("subject", observed=True):
        own.drop(columns="subject").rename(columns={"response": "Pressed"}).to_csv(
            data / f"gng_{subject}.csv", sep=";", index=False
        )
    first_subjects(gonogo.subjects, 3)[["subject", "age"]].set_axis(
        ["ID", "Age (years)"], axis=1
    ).to_excel(data / "who.xlsx", index=False)
    cohort = init(data.parent)
    assert "# TODO" not in cohort.read_text()
    columns = ["subject", "tickets", "age"]
    pd.testing.assert_frame_equal(
        valearn.read(cohort).subjects[columns], gonogo.subjects[columns].head(3), check_dtype=False
    )
    assert main(["init", str(data), "--out", str(data.parent)]) == 1  # never overwrites


def test_what_it_cannot_tell_is_marked_and_stops_the_check(data, capsys):
    (data / "t.csv").write_text(
        "participant,robot,key_resp.keys,feedback\na,red,space,10\na,blue,None,0\n"
    )
    cohort = init(data.parent)
    assert cohort.read_text().count("# TODO") == 3
    assert main(["check", str(cohort)]) == 1
    assert "value 'space'" in capsys.readouterr().err


def test_a_code_of_the_last_file_alone_is_listed(data):
    for number in range(30):
        (data / f"s{number}.csv").write_text("cue,response,outcome\nGW,go,1\nNGW,nogo,0\n")
    (data / "s30.csv").write_text("note,Outcome,Response,cue\nlate,1,thumb,GW\n,0,go,NGW\n")
    assert '"thumb": "?"' in init(data.parent).read_text()


def test_traits_are_proposed_but_not_adopted(gonogo, data):
    first_subjects(gonogo.trials, 3)[GONOGO_COLUMNS].to_csv(data / "trials.csv", index=False)
    (data / "people.csv").write_text(
        "subject,age,OriginalID,chart,row,BDI\n"
        "sim001,9,17,483920,1,12\nsim002,8,4,483111,2,3\nsim003,11,9,490001,3,7\n"
    )
    cohort = init(data.parent)
    assert '# traits: ["BDI"]\n' in cohort.read_text()
    assert "bdi" not in valearn.read(cohort).subjects


def test_hbayesdm_and_selection_are_recognised(data):
    (data / "pst.txt").write_text("subjID\ttype\tchoice\treward\n1\t12\t1\t1\n1\t34\t0\t0\n")
    assert list(valearn.read(init(data.parent)).trials["choice"]) == ["A", "D"]


def test_the_authors_folder_is_recognised(mirror, tmp_path):
    assert (
        main(["init", str(mirror / "raab2020" / "data" / "raw_data"), "--out", str(tmp_path)]) == 0
    )
    data = valearn.read(tmp_path / "raw-data.yaml")
    assert (len(data.trials), data.subjects["age"].count()) == (10623, 61)


def test_check_lists_the_problems_of_all_files_at_once(tmp_path, capsys):
    trials = "subject,cue,response,outcome\na,GW,maybe,1\na,GW,nogo,7\nb,GW,go,1\n"
    assert (
        main(
            [
                "check",
                str(write_cohort(tmp_path, trials, "subject,age\na,old\n", models=["go_pav_rh"])),
            ]
        )
        == 1
    )
    said = capsys.readouterr().err
    for part in (
        "5 problems",
        "row 2, column 'response'",
        "row 3, column 'outcome'",
        "value 'old'",
        "subject 'b'",
        "Did you mean 'go_pav_rho'",
    ):
        assert part in said


def test_check_says_what_it_understood(capsys):
    assert main(["check", "sim-selection"]) == 0
    said = capsys.readouterr().out
    for part in ("simulated data", "Subjects: 34", "Excluded: nothing", "BAS Drive", "design"):
        assert part in said
