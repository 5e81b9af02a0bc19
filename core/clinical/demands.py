"""What an exercise can ask of the body. A precaution rules demands out, never exercises by name."""

from enum import StrEnum


class Demand(StrEnum):
    """The value is what `prescribe --json` and the resource files write."""

    AEROBIC = "aerobic"
    LYING = "lying"
    STANDING = "standing"
    WALKING = "walking"
    FLOOR = "floor"
    WEIGHT_BEARING = "weight_bearing"
    CHAIR_RISE = "chair_rise"
    SQUAT = "squat"
    STAIRS = "stairs"
    UNSUPPORTED = "unsupported"
    BRISK_WALKING = "brisk_walking"
    IMPACT = "impact"
    WATER = "water"
    BIKE = "bike"
    RESISTANCE = "resistance"
    FREE_WEIGHTS = "free_weights"
    ANKLE_WEIGHTS = "ankle_weights"
    STRAINING = "straining"
    ARM_LOADING = "arm_loading"
    BOTH_ARMS = "both_arms"
    OVERHEAD = "overhead"
    WIDE_REACH = "wide_reach"
    LEG_LOADING = "leg_loading"
    DEEP_HIP_FLEXION = "deep_hip_flexion"
    DEEP_KNEE_FLEXION = "deep_knee_flexion"
    ANKLE_MOVEMENT = "ankle_movement"
    TWISTING = "twisting"
    SPINAL_FLEXION = "spinal_flexion"
    SPINAL_EXTENSION = "spinal_extension"
    NECK_MOVEMENT = "neck_movement"
    HEAD_DOWN = "head_down"

    @property
    def label(self) -> str:
        return _LABELS[self]


# Each label is also the demand's definition, for whoever tags an exercise.
_LABELS = {
    Demand.AEROBIC: "aerobic exercise",
    Demand.LYING: "lying down",
    Demand.STANDING: "standing",
    Demand.WALKING: "walking or stepping",
    Demand.FLOOR: "getting on to the floor",
    Demand.WEIGHT_BEARING: "weight or pressure through the feet",
    Demand.CHAIR_RISE: "rising from a chair",
    Demand.SQUAT: "squats and lunges",
    Demand.STAIRS: "work on a stair",
    Demand.UNSUPPORTED: "standing without a support",
    Demand.BRISK_WALKING: "brisk walking",
    Demand.IMPACT: "impact",
    Demand.WATER: "the pool",
    Demand.BIKE: "an exercise bike",
    Demand.RESISTANCE: "bands and weights",
    Demand.FREE_WEIGHTS: "hand weights",
    Demand.ANKLE_WEIGHTS: "ankle weights",
    Demand.STRAINING: "heavy effort that invites straining",
    Demand.ARM_LOADING: "pushing, pulling or lifting with the arms",
    Demand.BOTH_ARMS: "moves that need both arms",
    Demand.OVERHEAD: "arms above the shoulders",
    Demand.WIDE_REACH: "reaching wide or behind",
    Demand.LEG_LOADING: "squats, steps and other loaded leg work",
    Demand.DEEP_HIP_FLEXION: "bending the hip past a right angle",
    Demand.DEEP_KNEE_FLEXION: "deep knee bends and kneeling",
    Demand.ANKLE_MOVEMENT: "working or stretching the ankle",
    Demand.TWISTING: "twisting or pivoting",
    Demand.SPINAL_FLEXION: "bending the spine forward or sideways",
    Demand.SPINAL_EXTENSION: "arching the back",
    Demand.NECK_MOVEMENT: "turning the neck",
    Demand.HEAD_DOWN: "head-down positions",
}
