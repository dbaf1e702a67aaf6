"""95% intervals. Sessions are what is resampled, because the turns of one session are not independent.

The bootstrap is studentised, since endurance is skewed. No resampling can show a kind of session that the run happens
to lack, so where one is likely to be missing, a part of one is added. `benchmarks/calibration.py` measures both.

- If a quarter of the sessions or more are censored, early ends may be too rare to have been seen. The metrics that
  they pull down use the Bayesian bootstrap, with a part of one more session that ends at once.
- If fewer than five sessions differ from the rest, a mean over sessions uses the Bayesian bootstrap, with half a
  session at each other extreme. A rate of turns uses Wilson's interval.
- A paired difference uses the symmetric bootstrap. With fewer than five pairs that differ it uses Student's interval,
  stretched to include zero.
- CELLO's samples are resampled across tasks with their weights, which errs on the wide side.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from attrition.core.seeding import derived_rng
from attrition.scoring.sample import Floats, Ratios, Sample

Interval = tuple[float, float]

Z = 1.959964
FEW = 5
"""When fewer sessions than this differ from the rest, resampling them says too little."""
_TAILS = (0.025, 0.975)
_CHANCE_OF_UNSEEN = 0.05
_RESAMPLES = 2000
_MOST_UNITS = 600
_TINY = 1e-9
_WILDEST_PIVOT = 8
"""Beyond it, resamples that are nearly all one value have been scaled by an error of nearly nothing."""
_HALF_A_SESSION = 0.5
"""As in Jeffreys' interval for two outcomes."""
_AN_EARLY_END = {"edr_len": _HALF_A_SESSION, "edr_acc": _HALF_A_SESSION, "edr_succ": _HALF_A_SESSION, "rob": 0.1}
"""What a rare early end pulls down, with the weight of the unseen one. A short session still passes some turns."""


@dataclass(frozen=True)
class PairedChange:
    """One metric of a run, less that of a baseline, over the same sessions."""

    value: float
    interval: Interval | None
    standard_error: float
    differing: int
    """The sessions in which the two are not the same."""
    lowest: float
    """The interval's low end, allowing for rare sessions that go wholly wrong, which the run may happen to lack."""


def _generator(purpose: str) -> np.random.Generator:
    """The same for every run, so that a run and its export get the same intervals."""
    return np.random.default_rng(derived_rng("intervals", purpose).getrandbits(64))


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


def split_gain(hits: int, trials: int, all_hits: int, all_trials: int) -> float:
    """In log-likelihood, how much better two rates fit than one, if this part of the trials has the higher rate."""

    def fit(hits: int, trials: int) -> float:
        return sum(part * math.log(part / trials) for part in (hits, trials - hits) if part)

    if hits * all_trials <= all_hits * trials:
        return 0
    return fit(hits, trials) + fit(all_hits - hits, all_trials - trials) - fit(all_hits, all_trials)


def _reach_with_unseen(reach: float, room: float, sessions: float) -> float:
    """One side of an interval, if unseen sessions could lie as far off as `room`.

    With no `reach` it is the rule of three. As in Wilson's interval, such sessions would add variance of their own.
    """
    pull: float = room * (1 - _CHANCE_OF_UNSEEN ** (1 / sessions))
    return min(room, pull / 2 + math.hypot(pull / 2, reach))


class _Resampler:
    def __init__(self, sessions: int) -> None:
        rng, self._units = _generator("sessions"), min(sessions, _MOST_UNITS)
        # A large run is dealt into equal random hands, whose sums are resampled. That bounds time and memory.
        self._hand = rng.permutation(sessions) % self._units
        shares = np.full(self._units, 1 / self._units)
        self._counts = rng.multinomial(self._units, shares, _RESAMPLES).astype(float)
        self._weights = rng.exponential(size=self._counts.shape)

    def _dealt(self, terms: Floats) -> Floats:
        if len(terms) == self._units:
            return terms
        return np.column_stack([np.bincount(self._hand, column, self._units) for column in terms.T])

    def means(self, ratios: Ratios, unseen: Mapping[float, float]) -> Floats:
        """The Bayesian bootstrap of one ratio, with more sessions of these values and weights."""
        extra = _generator("unseen").gamma(list(unseen.values()), size=(_RESAMPLES, len(unseen)))
        above, below = (self._weights @ self._dealt(terms)[:, 0] for terms in (ratios.above, ratios.below))
        return np.asarray((above + extra @ np.array(list(unseen))) / (below + extra.sum(axis=1)))

    def pivots(self, ratios: Ratios) -> Floats:
        """For each resample: how far its estimate is from the sample's, in its own standard errors."""
        above, below = self._dealt(ratios.above), self._dealt(ratios.below)
        tops, bottoms = self._counts @ above, self._counts @ below
        # A ratio that a resample lacks stays as it was in the sample.
        inverse = np.divide(1, bottoms, out=np.zeros_like(bottoms), where=bottoms > 0)
        again = np.where(bottoms > 0, tops * inverse, ratios.pooled)
        scale = ratios.signs * inverse
        # A unit's influence is linear in its terms, so the sums of their products give every resample's variance.
        terms, slopes = np.hstack([above, below]), np.hstack([scale, -scale * again])
        one, other = np.indices((terms.shape[1],) * 2).reshape(2, -1)
        products = self._counts @ (terms[:, one] * terms[:, other])
        errors = np.sqrt(np.abs(np.einsum("rk,rk,rk->r", products, slopes[:, one], slopes[:, other])))
        shifts = (again - ratios.pooled) @ ratios.signs
        pivots: Floats = shifts / np.maximum(errors, _TINY)
        return pivots


_resampler = lru_cache(maxsize=1)(_Resampler)


def intervals(sample: Sample) -> dict[str, Interval | None]:
    """None for a metric that fewer than two sessions define."""
    return dict.fromkeys(sample.labels) | {name: _interval(sample, name, r) for name, r in sample.ratios.items()}


def _interval(sample: Sample, metric: str, ratios: Ratios) -> Interval | None:
    own = ratios.by_session()
    if (sessions := len(own := own[~np.isnan(own)])) < 2:
        return None
    value, error, (least, most) = ratios.value, ratios.standard_error, sample.bounds(metric)
    distinct, counts = np.unique(own.round(9), return_counts=True)
    alike, commonest = sessions - counts.max() < FEW or error <= _TINY, distinct[counts.argmax()]
    if not alike:
        pivots = np.quantile(_resampler(len(sample)).pivots(ratios), _TAILS[::-1])
        alike = np.abs(pivots).max() > _WILDEST_PIVOT
    unseen = {end: _HALF_A_SESSION for end in (least, most) if alike and end != commonest}
    if early_end := metric in _AN_EARLY_END and sample.often_censored:
        unseen[least] = _AN_EARLY_END[metric]
    trials = sample.trials(metric, ratios)
    a_mean_of_sessions = not sample.labels[metric].is_rate or trials == sessions
    if early_end or (alike and a_mean_of_sessions):
        low, high = np.quantile(_resampler(len(sample)).means(ratios, unseen), _TAILS).round(9)
    elif alike:
        low, high = rate_interval(value, error**2 * sessions / (sessions - 1), sessions, trials)
    else:
        low, high = value - error * pivots
    return float(min(value, max(least, low))), float(max(value, min(most, high)))


def paired_changes(sample: Sample, baseline: Sample) -> dict[str, PairedChange]:
    """For two samples of the same sessions. A metric that is undefined in either is left out."""
    if not len(sample):
        return {}
    resampler, theirs, changes = _resampler(len(sample)), baseline.ratios, {}
    for name, ours in sample.ratios.items():
        if name not in theirs:
            continue
        ratios, value = ours.less(theirs[name]), ours.value - theirs[name].value
        own = ours.by_session(), theirs[name].by_session()
        differing = int((~np.isclose(*own, equal_nan=True)).sum())
        sessions, error = min(int((~np.isnan(each)).sum()) for each in own), ratios.standard_error
        ends = (*sample.bounds(name), *baseline.bounds(name))
        limit, widest = max(ends), max(ends) - min(ends)
        interval, lowest = None, -widest
        if sessions > 1:
            reach = t_quantile(sessions - 1) * math.sqrt(sessions / (sessions - 1))
            if differing >= FEW and error > _TINY:
                # Symmetric, since skew cancels in a difference.
                resampled = float(np.quantile(np.abs(resampler.pivots(ratios)), 0.95))
                reach = resampled if resampled <= _WILDEST_PIVOT else reach
            low, high = max(-limit, value - reach * error), min(limit, value + reach * error)
            if error <= _TINY:
                # Every session differs by the same amount; some that were not played may not differ at all.
                low, high = sorted((value, value * _TAILS[0] ** (1 / sessions)))
            # Four sessions all lean one way by chance one time in eight, so they cannot rule out zero.
            interval = (low, high) if min(differing, sessions) >= FEW else (min(low, 0.0), max(high, 0.0))
            lowest = min(interval[0], value - _reach_with_unseen(reach * error, widest + value, sessions))
        changes[name] = PairedChange(value, interval, error, differing, lowest)
    return changes
