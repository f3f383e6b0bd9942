"""Judging what is said about the sensors on a simulated voyage, by their true errors."""

import math

from vision_chart_assoc.configuration.schema import VesselConfig
from vision_chart_assoc.diagnostics.alerts import alerts
from vision_chart_assoc.evaluation.trial_summary import Verdicts
from vision_chart_assoc.results import Agreement, FrameResult
from vision_chart_assoc.simulation.voyages.voyage import Voyage

GNSS_WRONG = Agreement.GNSS_WRONG.name
COMPASS_WRONG = Agreement.COMPASS_WRONG.name
CANNOT_TELL = Agreement.CANNOT_TELL.name
GNSS_FROZEN = "GNSS_FROZEN"
DEAD_RECKONING = "DEAD_RECKONING"
CAMERA_BLIND = "CAMERA_BLIND"
CAMERA_MIRRORED = "CAMERA_MIRRORED"
_DISAGREEMENTS = {GNSS_WRONG, COMPASS_WRONG, CANNOT_TELL}
_JUDGED = {*_DISAGREEMENTS, GNSS_FROZEN, DEAD_RECKONING, CAMERA_BLIND, CAMERA_MIRRORED}
_GNSS_LIMIT_SIGMAS = 5.0
_COMPASS_LIMIT_SIGMAS = 2.5
_GRACE_S = {GNSS_WRONG: 15.0, COMPASS_WRONG: 15.0, CAMERA_MIRRORED: 15.0, CAMERA_BLIND: 45.0}
"""For how long AGREES is forgiven once each of these is so. A lost fix has an infinite error."""


class VerdictRecord:
    def __init__(self, voyage: Voyage, config: VesselConfig) -> None:
        self.verdicts = Verdicts()
        self._voyage = voyage
        self._config = config
        self._since_s: dict[str, float] = {}
        self._last_false: set[str] = set()

    def add(self, result: FrameResult, time_s: float) -> None:
        verdicts = self.verdicts
        gnss_share, compass_share = self._shares_of_limits(time_s)
        present = self._switched_on(time_s)
        if gnss_share > 1:
            present.add(GNSS_WRONG)
        if compass_share > 1:
            present.add(COMPASS_WRONG)
        self._since_s = {name: self._since_s.get(name, time_s) for name in present}

        if result.check.agreement is Agreement.AGREES:
            verdicts.agreeing_frames += 1
            verdicts.falsely_agreeing_frames += any(
                time_s - self._since_s.get(name, math.inf) > grace_s for name, grace_s in _GRACE_S.items()
            )

        # A fix that is frozen or lost has a finding of its own, which is the one to wait for.
        due = present - {GNSS_WRONG} if present & {GNSS_FROZEN, DEAD_RECKONING} else present
        for name in due:
            verdicts.due_s.setdefault(name, time_s)
        given = {result.check.agreement.name, *(each.fault.name for each in alerts(result))} & _JUDGED
        false = given - self._defensible(time_s, gnss_share, compass_share)
        for name in given - false:
            verdicts.given_s.setdefault(name, time_s)
        verdicts.false.update(false - self._last_false)
        self._last_false = false
        verdicts.warned |= bool(given & _DISAGREEMENTS)

    def _shares_of_limits(self, time_s: float) -> tuple[float, float]:
        """The true errors of the GNSS and of the compass, each divided by its limit."""
        voyage = self._voyage
        gnss_sigma_m = max(self._config.gnss.error_m, voyage.sensor_faults.stated_gnss_sigma_m(time_s))
        compass_sigma_rad = math.radians(self._config.heading.error_deg)
        return (
            voyage.gnss_error_m(time_s) / (_GNSS_LIMIT_SIGMAS * gnss_sigma_m),
            abs(voyage.compass_error_rad(time_s)) / (_COMPASS_LIMIT_SIGMAS * compass_sigma_rad),
        )

    def _switched_on(self, time_s: float) -> set[str]:
        """The findings for the faults that have no size."""
        faults = self._voyage.plan.faults
        switches = {
            GNSS_FROZEN: faults.gnss_frozen and not faults.gnss_lost,
            DEAD_RECKONING: faults.gnss_lost,
            CAMERA_BLIND: faults.lens_covered,
            CAMERA_MIRRORED: faults.mirrored and not faults.lens_covered,
        }
        return {name for name, on in switches.items() if on and faults.active_at(time_s)}

    def _defensible(self, time_s: float, gnss_share: float, compass_share: float) -> set[str]:
        """What may be said without being false.

        A sensor may be blamed if it has a fault and its error is at least half its limit. Fog, a stated GNSS error,
        and faults of timing or tilt excuse no verdict.
        """
        faults = self._voyage.plan.faults
        active = faults.active_at(time_s)
        timed_gnss_fault = faults.gnss_jump or faults.gnss_drift or faults.gnss_frozen or faults.gnss_lost
        gnss_at_fault = faults.gnss_offset or (active and timed_gnss_fault)
        compass_at_fault = faults.heading_bias or (active and (faults.compass_step or faults.compass_drift))
        defensible = self._switched_on(time_s)
        if defensible or gnss_at_fault or compass_at_fault or self._voyage.world.faulted:
            defensible.add(CANNOT_TELL)
        if gnss_at_fault or (active and faults.gnss_noise):
            defensible.add(DEAD_RECKONING)
            if gnss_share >= 0.5:
                defensible.add(GNSS_WRONG)
        if compass_at_fault and compass_share >= 0.5:
            defensible.add(COMPASS_WRONG)
        return defensible
