"""Limits on which the sources differ or are silent. Each default is the strict choice."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    highest_systolic: int = 180
    lowest_systolic: int = 90
    highest_diastolic: int = 100
    highest_pulse: int = 100
    lowest_pulse: int = 50
    lowest_spo2: int = 91
    clearance_months: int = 12
    defibrillator_margin: int = 20
    high_risk_falls: int = 2
    weeks_per_step: int = 2
    review_percent_of_peers: int = 150
    zone_drift: int = 5
    review_weeks: int = 6
    adherence_percent: int = 80
    flagged_minutes: int = 5
    light_cadence: int = 60
    overdone_percent: int = 200
    steps_fall_percent: int = 25
    resting_rise: int = 5
    interim_plans: bool = True
    interim_weeks: int = 4
    recent_fall_days: int = 7
    head_knock_days: int = 30
    falls_minutes: int = 90
    ankle_weight_kg: int = 1
    hand_weight_kg: int = 2
    light_load_kg: int = 2
    heaviest_load_kg: int = 8
    stretches_a_day: int = 3
