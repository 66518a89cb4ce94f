"""The public implementations that our metrics are held to, behind our own arguments."""

import sys
import warnings
from importlib import import_module
from unittest.mock import MagicMock, patch

import numpy as np

from saccadia import metrics


def multimatch_records(path):
    """A scanpath as multimatch-gaze takes it."""
    return np.rec.fromarrays([path.x, path.y, path.duration_ms], names="start_x,start_y,duration")


def import_pysaliency():
    """pysaliency imports `pkg_resources`, which setuptools has dropped and no metric uses."""
    sys.modules.setdefault("pkg_resources", MagicMock())
    try:
        with warnings.catch_warnings(action="ignore"):
            return import_module("pysaliency")
    finally:
        if isinstance(sys.modules["pkg_resources"], MagicMock):
            del sys.modules["pkg_resources"]


def pysaliency_scorer(saliency, baseline, human, points, others, *, jitter):
    """A function that gives pysaliency's eight scores of `saliency`, from objects made once."""
    peer = import_pysaliency()

    class Given(peer.SaliencyMapModel):
        def _saliency_map(self, stimulus):
            return saliency

    class Density(peer.Model):
        def __init__(self, values):
            super().__init__(caching=False)
            self.values = values

        def _log_density(self, stimulus):
            return np.log(self.values / self.values.sum())

    def fixations(xy):
        zeros = np.zeros(len(xy), int)
        return peer.Fixations.create_without_history(*xy.T, zeros, zeros)

    model, stimuli = Given(), peer.Stimuli([np.zeros(saliency.shape, np.uint8)])
    fixated, control = fixations(points), fixations(others)

    def score():
        # pysaliency 0.2.22 calls NumPy's former `trapz`, and takes the logarithm of zeros.
        with patch.object(np, "trapz", np.trapezoid, create=True), np.errstate(divide="ignore"):
            return {
                "auc": model.AUCs(stimuli, fixated).mean(),
                "auc_judd": model.AUC_Judd(stimuli, fixated, jitter=jitter),
                "shuffled_auc": model.AUCs(stimuli, fixated, nonfixations=control).mean(),
                "nss": model.NSS(stimuli, fixated),
                "cc": peer.metrics.CC(saliency, human),
                "kl": peer.metrics.MIT_KLDiv(saliency, human),
                "sim": peer.metrics.SIM(saliency, human),
                "information_gain": Density(saliency).information_gain(
                    stimuli, fixated, Density(baseline)
                ),
            }

    return score


def our_map_scores(saliency, baseline, human, points, others):
    """The same eight scores from `saccadia.metrics`."""
    return {
        "auc": metrics.auc(saliency, points),
        "auc_judd": metrics.auc_judd(saliency, points),
        "shuffled_auc": metrics.shuffled_auc(saliency, points, others),
        "nss": metrics.nss(saliency, points),
        "cc": metrics.cc(saliency, human),
        "kl": metrics.kl(saliency, human),
        "sim": metrics.sim(saliency, human),
        "information_gain": metrics.information_gain(saliency, baseline, points),
    }
