import numpy as np
import pytest
from literal.outside_models import Nearby, NearbyViewing

from saccadia import InputError, load_model
from saccadia.models.checking import check_model


@pytest.mark.parametrize("name", ["uniform", "tile", "center", "itti1998"])
def test_our_models_pass(name):
    assert check_model(load_model(name)) is None


def test_an_outside_model_passes_with_or_without_its_optional_methods(monkeypatch):
    assert check_model(Nearby()) is None
    monkeypatch.delattr(Nearby, "simulate")
    monkeypatch.delattr(Nearby, "heatmap")
    monkeypatch.delattr(NearbyViewing, "choose")
    monkeypatch.delattr(NearbyViewing, "log_density")
    assert check_model(Nearby()) is None


@pytest.mark.parametrize(
    ("owner", "method", "broken", "message"),
    [
        (NearbyViewing, "priority", lambda self: self.brightness.T, r"shape \(240, 320\)"),
        (NearbyViewing, "priority", lambda self: self.brightness * np.nan, "must not contain NaN"),
        (NearbyViewing, "log_density", lambda self: -self.brightness, "must sum to 1"),
        (NearbyViewing, "choose", lambda self, rng: (5, 300), "on the image"),
        (NearbyViewing, "choose", lambda self, rng: self.fixate(1, 1) or (1, 1), "only with fix"),
        (NearbyViewing, "choose", lambda *_: np.random.default_rng().random(2), "randomness"),
        (NearbyViewing, "reset", lambda self: setattr(self, "reach_px", len(self.seen)), "forget"),
        (Nearby, "heatmap", lambda self, image, ppd: image[..., 0], r"heatmap\(\) must sum"),
        (Nearby, "simulate", lambda *_, **__: [], "one path per viewer"),
    ],
)
def test_each_broken_rule_is_named(monkeypatch, owner, method, broken, message):
    monkeypatch.setattr(owner, method, broken)
    with pytest.raises(InputError, match=message):
        check_model(Nearby())


def test_a_class_is_not_a_model():
    with pytest.raises(InputError, match="is not a model"):
        check_model(Nearby)
