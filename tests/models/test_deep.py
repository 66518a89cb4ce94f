import numpy as np
import pytest

import saccadia as sc
from saccadia.analysis.centre_bias import CentreBias
from saccadia.analysis.likelihood import information_gain
from saccadia.data import load_dataset
from saccadia.models.checking import check_model

transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def small_backbone(tmp_path_factory):
    """A folder holding an untrained DINOv2 that is narrower than the default one."""
    folder = tmp_path_factory.mktemp("backbone")
    config = transformers.Dinov2Config(hidden_size=16, num_attention_heads=2, num_hidden_layers=10)
    transformers.Dinov2Model(config).save_pretrained(folder)
    return str(folder)


def test_deep_keeps_the_contract(data):
    check_model(sc.load_model("deep"), ppd=24)


def test_deep_beats_lite_and_both_beat_the_centre_bias(data):
    osie = load_dataset(data / "osie")
    bias = CentreBias(osie)

    def gain(model, image):
        viewing, paths = model.view(osie.path(image), osie.ppd), osie.scanpaths(image).values()
        return information_gain(viewing, paths, bias, includes_start=False)

    images = osie.split("validation").images[:4]
    lite, deep = (np.mean([gain(sc.load_model(m), i) for i in images]) for m in ("lite", "deep"))
    assert deep > lite > 2


def test_a_large_lattice_is_seen_in_windows(small_backbone, photo):
    from saccadia.models.fitted.backbone import load_backbone

    backbone = load_backbone(small_backbone, (1, 2), "cpu")
    strip = np.tile(photo[: 14 * 40, : 14 * 2][: 14 * 30], (4, 1, 1))  # 120 × 2 patches
    tokens = backbone.tokens(strip, (120, 2))
    assert tokens[:60] == pytest.approx(backbone.tokens(strip[: 14 * 60], (60, 2)))
    assert tokens[60:] == pytest.approx(tokens[:60])


def test_a_backbone_or_device_that_cannot_be_used_is_named(small_backbone, tmp_path):
    for parameters, cause in [
        ({"backbone": small_backbone}, "another width"),
        ({"backbone": str(tmp_path)}, "cannot load the backbone"),
        ({"backbone": small_backbone, "device": "abacus"}, "cannot use the device"),
    ]:
        with pytest.raises(sc.InputError, match=cause):
            sc.load_model("deep", **parameters)
