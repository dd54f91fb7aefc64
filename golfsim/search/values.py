"""What a move is worth, and how sure that is."""

import math
from dataclasses import dataclass

import numpy as np

from golfsim.engine.evidence import MODELS
from golfsim.engine.features.margins import Floats


@dataclass(frozen=True)
class MoveValue:
    action: int
    results: Floats  # in the order of `search.results`
    errors: Floats  # the standard error of each
    gap: float  # its shortfall from the best move, in the aim
    gap_se: float
    margin_gap_se: float  # of its margin's shortfall from that move's
    worlds: int  # that were sampled for it, or 0 if every case was counted


def standard_error(batches: Floats, modelled: bool) -> Floats:
    """Of the mean over the first axis.

    If the worlds are `modelled`, every eighth batch shares one fit of the belief. The spread between those groups then
    shows the error of the fit too. It is noisy, so it is never allowed to lower the error.
    """
    error = batches.std(axis=0) / math.sqrt(max(len(batches) - 1, 1))
    if not modelled:
        return np.asarray(error)
    groups = batches.reshape(-1, MODELS, *batches.shape[1:]).mean(axis=0)
    return np.asarray(np.maximum(error, groups.std(axis=0) / math.sqrt(MODELS - 1)))
