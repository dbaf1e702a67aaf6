"""95% intervals. Sessions are what is resampled, because the turns of one session are not independent.

The bootstrap is studentised: endurance is skewed, and percentiles of the plain bootstrap cover too little at 20
sessions. `benchmarks/calibration.py` measures both.
"""

import math
from dataclasses import dataclass

import numpy as np

from attrition._seeding import derived_rng
from attrition.analysis.sample import Floats, Ratios, Sample

Interval = tuple[float, float]

Z = 1.959964
FEW = 5
"""When fewer sessions than this differ from the rest, resampling them says too little."""
_TAILS = (0.025, 0.975)
_RESAMPLES = 2000
_MOST_UNITS = 600
_TINY = 1e-9


@dataclass(frozen=True)
class Change:
    """One metric of a run, less that of a baseline, over the same sessions."""

    value: float
    interval: Interval | None
    standard_error: float
    differing: int
    """The sessions in which the two are not the same."""


def _generator() -> np.random.Generator:
    """The same for every run, so that a run and its export get the same intervals."""
    return np.random.default_rng(derived_rng("intervals").getrandbits(64))


def t_quantile(degrees: int) -> float:
    """Student's 97.5% point, to within 1%."""
    if degrees <= 2:
        return 4.303 if degrees == 2 else 12.706
    return Z + 2.3723 / degrees + 2.8225 / degrees**2 + 2.5558 / degrees**3 + 1.5895 / degrees**4


def rate_interval(rate: float, variance: float, sessions: int, trials: float) -> Interval:
    """Wilson's interval, on as many independent trials as would give that variance (Korn and Graubard)."""
    spread = rate * (1 - rate)
    if variance > _TINY**2 and spread > 0:
        trials = min(trials, spread / variance * (Z / t_quantile(sessions - 1)) ** 2)
    pull = Z**2 / trials
    middle, half = (rate + pull / 2) / (1 + pull), math.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return min(rate, max(0.0, middle - half)), max(rate, min(1.0, middle + half))


class _Resampler:
    def __init__(self, sessions: int) -> None:
        rng, self._units = _generator(), min(sessions, _MOST_UNITS)
        # A large run is dealt into equal random hands, whose sums are resampled. That bounds time and memory.
        self._hand = rng.permutation(sessions) % self._units
        shares = np.full(self._units, 1 / self._units)
        self._counts = rng.multinomial(self._units, shares, _RESAMPLES).astype(float)

    def _dealt(self, terms: Floats) -> Floats:
        return np.column_stack([np.bincount(self._hand, column, self._units) for column in terms.T])

    def pivots(self, ratios: Ratios) -> Floats:
        """For each resample: how far its estimate is from the sample's, in its own standard errors."""
        above, below = self._dealt(ratios.above), self._dealt(ratios.below)
        tops, bottoms = self._counts @ above, self._counts @ below
        # A ratio that a resample lacks stays as it was in the sample.
        inverse = np.divide(1, bottoms, out=np.zeros_like(bottoms), where=bottoms > 0)
        again = np.where(bottoms > 0, tops * inverse, ratios.pooled)
        scale = ratios.weights * inverse
        influence = scale @ above.T - (scale * again) @ below.T
        errors = np.sqrt(np.einsum("ru,ru,ru->r", self._counts, influence, influence))
        shifts = (again - ratios.pooled) @ ratios.weights
        pivots: Floats = shifts / np.maximum(errors, _TINY)
        return pivots


def intervals(sample: Sample) -> dict[str, Interval | None]:
    """None for a metric that fewer than two sessions define."""
    found: dict[str, Interval | None] = dict.fromkeys(sample.labels)
    if len(sample) < 2:
        return found
    resampler = _Resampler(len(sample))
    for name, ratios in sample.ratios().items():
        own = ratios.by_session()
        if len(own := own[~np.isnan(own)]) < 2:
            continue
        value, error, (least, most) = ratios.value, ratios.standard_error, sample.bounds(name)
        commonest = np.unique(own.round(9), return_counts=True)[1].max()
        if len(own) - commonest >= FEW and error > _TINY:
            low, high = value - error * np.quantile(resampler.pivots(ratios), _TAILS[::-1])
        elif sample.labels[name].is_rate:
            variance = error**2 * len(own) / (len(own) - 1)
            low, high = rate_interval(value, variance, len(own), sample.trials(name, ratios))
        else:
            low, high = _with_unseen_sessions(own, least, most)
        found[name] = (float(min(value, max(least, low))), float(max(value, min(most, high))))
    return found


def _with_unseen_sessions(values: Floats, least: float, most: float) -> Interval:
    """A Bayesian bootstrap with half a session more at each extreme. For two outcomes it is Jeffreys' interval."""
    distinct, counts = np.unique(values, return_counts=True)
    means = _generator().dirichlet([*counts, 0.5, 0.5], _RESAMPLES) @ np.array([*distinct, least, most])
    low, high = np.quantile(means, _TAILS).round(9)
    return low, high


def paired_changes(sample: Sample, baseline: Sample) -> dict[str, Change]:
    """For two samples of the same sessions. A metric that is undefined in either is left out."""
    if not len(sample):
        return {}
    resampler, theirs, changes = _Resampler(len(sample)), baseline.ratios(), {}
    for name, ours in sample.ratios().items():
        if name not in theirs:
            continue
        ratios, value = ours.less(theirs[name]), ours.value - theirs[name].value
        own = ours.by_session(), theirs[name].by_session()
        differing = int((~np.isclose(*own, equal_nan=True)).sum())
        sessions, error = min(int((~np.isnan(each)).sum()) for each in own), ratios.standard_error
        interval = None
        if sessions > 1:
            reach = t_quantile(sessions - 1) * math.sqrt(sessions / (sessions - 1))
            if differing >= FEW and error > _TINY:
                # Symmetric, since skew cancels in a difference. Resamples of one value alone have no error to scale.
                resampled = float(np.quantile(np.abs(resampler.pivots(ratios)), 0.95))
                reach = resampled if resampled < 3 * reach else reach
            limit = max(sample.bounds(name)[1], baseline.bounds(name)[1])
            low, high = max(-limit, value - reach * error), min(limit, value + reach * error)
            # Four sessions all lean one way by chance one time in eight, so they cannot rule out zero.
            interval = (low, high) if min(differing, sessions) >= FEW else (min(low, 0.0), max(high, 0.0))
        changes[name] = Change(value, interval, error, differing)
    return changes
