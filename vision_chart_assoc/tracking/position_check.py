"""Whether the marks agree with the GNSS and the compass."""

import math
from collections import deque

import numpy as np

from vision_chart_assoc.geometry.geodesy import displace
from vision_chart_assoc.results import Agreement, PositionCheck
from vision_chart_assoc.tracking.bias import HEADING, NORTH, BiasEstimator
from vision_chart_assoc.tracking.registration import Registration, Story

_UNVERIFIED_ODDS, _VERIFIED_ODDS, _VERIFIED_FOR_S = 0.04, 0.001, 180.0
_AFTER_JUMP_ODDS = 1.0
_DECISIVE, _DECISIVE_REVIEWS, _FEWEST_MARKS = 0.98, 3, {Story.COMPASS: 1.8, Story.GNSS: 2.6}
_UNDISPUTED, _DOUBTFUL_REVIEWS = 0.9, 8
_WORST_FIX_M, _SEARCH_EVERY_S = 60.0, 2.5


class PositionChecker:
    def __init__(self) -> None:
        self.agreement = Agreement.UNCHECKED
        self.undisputed = True
        """No other story is worth considering just now."""
        self._verified_s = self._searched_s = self._judged_s = -math.inf
        self._rivals: deque[np.ndarray] = deque(maxlen=_DECISIVE_REVIEWS)
        self._doubts, self._unverified_odds = 0, _UNVERIFIED_ODDS
        self._fix: tuple[np.ndarray, np.ndarray, int] | None = None

    def wide_odds(self, now_s: float) -> float:
        """While the marks fit beyond doubt, other stories are tried only now and then."""
        if now_s - self._searched_s < _SEARCH_EVERY_S and self._verified_s == self._judged_s:
            return 0.0
        self._searched_s = now_s
        return _VERIFIED_ODDS if self._is_verified(now_s) else self._unverified_odds

    def suspect_gnss(self) -> None:
        self._verified_s, self._searched_s, self._unverified_odds = -math.inf, -math.inf, _AFTER_JUMP_ODDS

    def judge(self, found: Registration | None, bias: BiasEstimator, now_s: float) -> bool:
        """Returns whether a rival pose has won, and `bias` has started again from it."""
        self._judged_s = now_s
        self._fix, won = found.fix if found else None, False
        # With no other mark to vouch for the sensors, one that is out of place could as well be their fault.
        unvouched = found is not None and found.adrift.max() > 0.5 and not self._is_verified(now_s)
        self.undisputed = found is None or (found.believed > _UNDISPUTED and not unvouched)
        if found and found.rival and found.rival[1] > _DECISIVE and found.rival[4] >= _FEWEST_MARKS[found.rival[0]]:
            _, _, pose, covariance, _ = found.rival
            self._rivals.append(pose)
            steady = (np.ptp(self._rivals, axis=0) < 3 * np.sqrt(covariance.diagonal()) + (5, 5, 0.01)).all()
            if won := len(self._rivals) == _DECISIVE_REVIEWS and bool(steady):
                bias.adopt(pose, 2 * covariance)
        else:
            self._rivals.clear()
        self._doubts = 0 if won or self.undisputed else self._doubts + 1
        if won or (found and found.believed > 0.999 and (found.on_station > 0.9).any()):
            self._verified_s, self._unverified_odds = now_s, _UNVERIFIED_ODDS

        # The slack keeps an error at the limit from raising one alert after another.
        slack = 0.75 if self.agreement in (Agreement.GNSS_WRONG, Agreement.COMPASS_WRONG) else 1
        if self._doubts >= _DOUBTFUL_REVIEWS:
            self.agreement = Agreement.CANNOT_TELL
        elif np.hypot(*bias.mean[:2]) > 10 * bias.prior_sd[NORTH] * slack:
            self.agreement = Agreement.GNSS_WRONG
        elif abs(bias.mean[HEADING]) > 2.5 * bias.prior_sd[HEADING] * slack:
            self.agreement = Agreement.COMPASS_WRONG
        else:
            self.agreement = Agreement.AGREES if self._is_verified(now_s) else Agreement.UNCHECKED
        return won

    def _is_verified(self, now_s: float) -> bool:
        return now_s - self._verified_s < _VERIFIED_FOR_S

    def published(self, lat: float, lon: float) -> PositionCheck:
        """Given the camera's position by GNSS, which carries the fix forward from one review to the next."""
        if self._fix is None or self._fix[1][:2, :2].trace() > _WORST_FIX_M**2:
            return PositionCheck(self.agreement)
        (north, east, _), covariance, marks = self._fix[0].tolist(), self._fix[1], self._fix[2]
        east_north = tuple(covariance[1::-1, 1::-1].ravel().tolist())
        return PositionCheck(
            self.agreement, marks, displace(lat, lon, -east, -north), east_north, math.hypot(north, east)
        )
