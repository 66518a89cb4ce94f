import numpy as np
import pytest

import saccadia as sc
from saccadia.analysis.centre_bias import CentreBias
from saccadia.analysis.likelihood import each_fixations_scores
from saccadia.data import load_dataset
from saccadia.models.checking import check_model
from saccadia.models.fitted.backbone import Backbone, Source
from saccadia.models.fitted.operations import standard_colours


@pytest.fixture(scope="module")
def reference():
    """An untrained DINOv2, narrower than the default one, in its authors' implementation."""
    transformers, torch = map(pytest.importorskip, ("transformers", "torch"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 10}
    model = transformers.Dinov2Model(transformers.Dinov2Config(**sizes)).eval()
    for weight in model.requires_grad_(False).parameters():
        weight += 0.1 * torch.randn_like(weight)
    return model


@pytest.fixture(scope="module")
def small_backbone(reference, tmp_path_factory):
    reference.save_pretrained(folder := tmp_path_factory.mktemp("backbone"))
    return str(folder)


def test_deep_keeps_the_contract(data):
    check_model(sc.load_model("deep"), ppd=24)


def test_deep_beats_lite_and_both_beat_the_centre_bias(data):
    osie = load_dataset(data / "osie")
    bias = CentreBias(osie)

    def gain(model, image):
        viewing, paths = model.view(osie.path(image), osie.ppd), osie.scanpaths(image).values()
        return each_fixations_scores(viewing, paths, bias, includes_start=False)["ig"].mean()

    images = osie.split("validation").images[:4]
    lite, deep = (np.mean([gain(sc.load_model(m), i) for i in images]) for m in ("lite", "deep"))
    assert deep > lite > 2


@pytest.mark.parametrize(
    ("in_bytes", "device", "error"),
    [(False, "cpu", 1e-4), (True, "cpu", 0.05), (False, "cpu:0", 1e-4)],
)
def test_tokens_are_those_of_the_reference(
    reference, small_backbone, photo, in_bytes, device, error
):
    """Any device but plain `cpu` is PyTorch's."""
    torch, picture = pytest.importorskip("torch"), photo[: 14 * 5, : 14 * 7]
    states = reference(torch.tensor(standard_colours(picture)), output_hidden_states=True)
    wanted = [torch.layer_norm(states.hidden_states[n][0, 1:], [32]) for n in (1, 3)]
    tokens = Backbone(Source(small_backbone, None, (1, 3), in_bytes), device).tokens(picture)
    assert np.std(tokens.reshape(35, 64) - np.hstack(wanted)) < error


def test_a_large_lattice_is_seen_in_windows(small_backbone, photo):
    backbone = Backbone(Source(small_backbone, None, (1, 2), in_bytes=False), "cpu")
    strip = np.tile(photo[: 14 * 30, : 14 * 2], (4, 1, 1))  # 120 × 2 patches
    tokens = backbone.tokens(strip)
    assert tokens[:60] == pytest.approx(backbone.tokens(strip[: 14 * 60]))
    assert tokens[60:] == pytest.approx(tokens[:60])


def test_a_backbone_or_device_that_cannot_be_used_is_named(small_backbone, tmp_path):
    for parameters, cause in [
        ({"backbone": small_backbone}, "another width"),
        ({"backbone": str(tmp_path)}, "cannot load the backbone"),
        ({"backbone": small_backbone, "device": "abacus"}, "cannot use the device"),
    ]:
        with pytest.raises(sc.InputError, match=cause):
            sc.load_model("deep", **parameters)
