import numpy as np
import polars as pl
import pytest
from toy_clips import save
from toy_frames import spots
from toy_models import Ink

import saccadia as sc
from saccadia.workflows.clips.recordings import ClipSet


@pytest.fixture
def study(tmp_path):
    """Viewers follow a spot. One clip's picture starts late, as the file's own clock says."""
    (tmp_path / "stimuli").mkdir()
    rows = []
    for name, start_s, y in ("a.mp4", 0, 20), ("b.mkv", 1, 70):
        places, times = [(20 + 3 * n, y) for n in range(40)], start_s + np.arange(40) / 25
        save(tmp_path / "stimuli" / name, spots(*places), times=times)
        rows += [
            (name, f"s{viewer}", n, x + 3 + viewer, y, 100 + 7 * viewer, round(1000 * times[n]))
            for viewer in range(3)
            for n, (x, y) in list(enumerate(places))[::3]
        ]
    columns = ["image", "subject", "index", "x", "y", "duration_ms", "onset_ms"]
    pl.DataFrame(rows, columns, orient="row").write_csv(tmp_path / "fixations.csv")
    return tmp_path


def test_each_frame_meets_the_gaze_of_its_own_moment(study):
    scores = sc.evaluate(study, {"ink": Ink()}).per_image.pivot(
        "model", index="image", values="maps_nss"
    )
    assert scores["image"].to_list() == ["a.mp4", "b.mkv"]
    for label in "ink", "ink, frame by frame", "human":
        assert scores[label].min() > 5
    assert scores["centre bias"].max() < 0  # it comes from the other clip


def test_the_command_scores_a_split_and_names_a_damaged_clip(run, study):
    (study / "split.csv").write_text("image,split\na.mp4,train\nb.mkv,test\n")
    words = "evaluate", study, "--model", "center", "--out", study / "scores"
    outcome = run(*words)
    assert (outcome.status, "center, frame by frame" in outcome.out) == (0, True)
    assert set(pl.read_csv(study / "scores/per_image.csv")["image"]) == {"b.mkv"}
    assert "--samples is for images" in run(*words, "--samples", 3).err
    (study / "stimuli/b.mkv").write_text("no")
    outcome = run(*words, "--split", "all")
    assert (outcome.status, "Failed b.mkv" in outcome.err) == (1, True)
    assert set(pl.read_csv(study / "scores/per_image.csv")["image"]) == {"a.mp4"}


def test_clips_follow_a_sets_scale_its_split_column_and_the_rule_for_placeholders(tmp_path):
    (tmp_path / "stimuli").mkdir()
    for name in "a.mp4", "b.mp4":
        (tmp_path / "stimuli" / name).touch()
    (tmp_path / "info.json").write_text('{"scale": 2}')
    table = (
        "image,subject,index,x,y,duration_ms,onset_ms,split\n"
        "a,s,0,10,20,200,0,{0}\na,s,1,0,0,200,250,{0}\nb,s,0,30,40,200,0,train\n"
    )
    (tmp_path / "fixations.csv").write_text(table.format("holdout"))
    clips = ClipSet(tmp_path)
    assert clips.names() == ["a.mp4"]
    assert clips.gaze["a.mp4"].at(0.1, (160, 90)).tolist() == [[20, 40]]
    assert clips.gaze["a.mp4"].at(0.3, (160, 90)).tolist() == []
    (tmp_path / "fixations.csv").write_text(table.format("unseen"))
    with pytest.raises(sc.InputError, match="has the splits train, unseen; choose one"):
        ClipSet(tmp_path).names()


def test_fixations_without_times_are_refused(study):
    pl.read_csv(table := study / "fixations.csv").drop("onset_ms").write_csv(table)
    with pytest.raises(sc.InputError, match="no onset_ms"):
        sc.evaluate(study, Ink())
