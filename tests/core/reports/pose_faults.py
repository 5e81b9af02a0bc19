"""Finds what is wrong with an exercise's frames. Each check says which frame, joint and how much.

The ranges are those of a drawable body. They are not clinical limits.
"""

import math

import numpy as np

from core.clinical.demands import Demand
from core.prescription.exercises import Equipment, Position
from core.reports.drawings.figure import PATCHES
from core.reports.drawings.skeleton import SIDES, Skeleton
from core.reports.drawings.space import X, Y, Z, length, unit

RANGES = {
    "knee bend": (-3, 145),
    "elbow bend": (0, 155),
    "hip bend": (-40, 130),
    "hip opening": (-25, 50),
    "shoulder reach behind": (-90, 65),
    "ankle lift": (-70, 40),
    "nod": (-35, 45),
    "look": (-70, 70),
    "chin": (-5, 5),
    "arch": (-35, 25),
    "bend": (-30, 30),
    "twist": (-50, 50),
}
LIMB_PARTS = ("leg", "thigh", "shin", "foot", "arm", "hand")
PARTS = {f"{side}_{part}" for side in SIDES for part in LIMB_PARTS} | {*PATCHES, "neck"}
CUES = """breath_in breath_out blow huff pelvic_floor bump sink fast slow count count_down
    name_things name_towns"""
FIELDS = """pose view hip turn lean tilt roll arch bend twist nod look chin shrug ankles toes splay
    hands knees elbows airborne works props holds bands pillow cues arrows ghost hidden thumbnail
    prints line"""


def bodies(frames):
    return [(f"frame {n}", Skeleton(f)) for n, f in enumerate(frames, 1) if "prints" not in f]


def between(first, second):
    return math.degrees(math.acos(np.clip(unit(first) @ unit(second), -1, 1)))


def rise(direction, axis):
    return 90 - between(direction, axis)


def angles(body, side):
    hip, knee, ankle = body.limb(side, "leg")
    shoulder, elbow, hand = body.limb(side, "arm")
    forward, up, right = (knee - hip) @ body.pelvis
    backwards = np.cross(unit(ankle - knee), unit(knee - hip)) @ body.pelvis[:, Z] < -0.05
    return {
        "knee bend": between(knee - hip, ankle - knee) * (-1 if backwards else 1),
        "elbow bend": between(elbow - shoulder, hand - elbow),
        "hip bend": math.degrees(math.atan2(forward, -up)),
        "hip opening": math.degrees(math.asin(SIDES[side] * right / length(knee - hip))),
        "shoulder reach behind": rise(elbow - shoulder, -body.chest[:, X]),
        "ankle lift": rise(body.feet[side][:, X], knee - ankle),
    }


def gap_below(body, centre, radius):
    """How far a ball is above the floor, or above whatever it could rest on."""
    tops = [piece for piece in body.pieces if "stand" in piece.uses and "soft" not in piece.uses]
    soft = [piece for piece in body.pieces if "soft" in piece.uses and "stand" in piece.uses]
    gaps = [centre[Y], *(piece.distance(centre) for piece in tops)]
    return min(
        [*(gap - radius for gap in gaps), *(max(p.distance(centre) - radius, 0) for p in soft)]
    )


def seat_gap(body):
    """How far the hips are above a seat that they are over, or None if they are over none."""
    hip = body.at("hip")
    for piece in body.pieces:
        if "sit" in piece.uses and length((piece.nearest(hip) - hip) * (1, 0, 1)) < 1:
            return hip[Y] - 9 - piece.end[Y]
    return None


def sits(body):
    gap = seat_gap(body)
    return gap is not None and gap < (8 if body.frame.get("airborne") else 4)


def posture(body):
    if sits(body):
        return Position.SEATED
    if "bed" in body.frame.get("props", {}):
        return Position.LYING
    knees = (body.at(f"{side}_knee")[Y] for side in SIDES)
    return Position.FLOOR if min(knees) < 12 or body.at("hip")[Y] < 36 else Position.STANDING


def hand_gap(body):
    """How far the nearer hand is from something to hold."""
    holds = [piece for piece in body.pieces if "hold" in piece.uses]
    hands = [body.at(f"{side}_hand") for side in SIDES]
    return min((piece.distance(hand) - 3 for piece in holds for hand in hands), default=math.inf)


def joints_in_range(exercise, frames):
    for name, body in bodies(frames):
        found = [("", joint, body.frame[joint]) for joint in RANGES if joint in body.frame]
        found += [(f"{side} ", *each) for side in SIDES for each in angles(body, side).items()]
        for side, joint, degrees in found:
            least, most = RANGES[joint]
            if not least <= round(degrees) <= most:
                yield f"{name}: {side}{joint} is {degrees:.0f}, outside {least} to {most}"


def limbs_reach(exercise, frames):
    for name, body in bodies(frames):
        for joint, short in body.short.items():
            if short > 2:
                yield f"{name}: {joint} is {short:.1f} cm out of reach"


def feet_are_down(exercise, frames):
    for name, body in bodies(frames):
        gaps = {side: min(gap_below(body, *ball) for ball in body.shoe(side)) for side in SIDES}
        for side, gap in gaps.items():
            if gap < -2:
                yield f"{name}: the {side} foot is {-gap:.1f} cm into the ground"
        lying = posture(body) is Position.LYING
        kneels = min(gap_below(body, body.at(f"{side}_knee"), 6) for side in SIDES) < 2
        if min(gaps.values()) > 2 and not lying and not kneels and not body.frame.get("airborne"):
            yield f"{name}: the lower foot is {min(gaps.values()):.1f} cm off the ground"
        under = ("right_hip", "left_hip", "chest", "right_shoulder", "left_shoulder")
        trunk = min(gap_below(body, body.at(joint), 9) for joint in under)
        if lying and trunk > 3:
            yield f"{name}: the trunk is {trunk:.1f} cm off the bed"


def hips_on_the_seat(exercise, frames):
    for name, body in bodies(frames):
        gap = seat_gap(body)
        if gap is None and exercise.position is Position.SEATED:
            yield f"{name}: the hips are over no seat"
        elif sits(body) and abs(gap) > 1.5 and not body.frame.get("airborne"):
            yield f"{name}: the hips are {gap:.1f} cm above the seat"


def hands_on_their_support(exercise, frames):
    standing = [each for each in bodies(frames) if posture(each[1]) is Position.STANDING]
    free = [(name, hand_gap(body)) for name, body in standing if hand_gap(body) > 3.5]
    if Demand.UNSUPPORTED not in exercise.demands:
        for name, gap in free:
            yield f"{name}: the nearer hand is {gap:.1f} cm from a support, but no UNSUPPORTED tag"
    elif standing and not free and exercise.position is not Position.FLOOR:
        yield "tagged UNSUPPORTED, but a hand is on a support in every frame"


def nothing_passes_through_furniture(exercise, frames):
    for name, body in bodies(frames):
        bones = [("hip", "waist", 8), ("waist", "neck", 6), ("neck", "head", 6)]
        for side in SIDES:
            limbs = [("hip", "knee", 5), ("knee", "ankle", 4), ("ankle", "toe", 2.5)]
            limbs += [("shoulder", "elbow", 3), ("elbow", "hand", 2.5)]
            bones += [(f"{side}_{a}", f"{side}_{b}", radius) for a, b, radius in limbs]
        solid = [piece for piece in body.pieces if "soft" not in piece.uses]
        for start, end, radius in bones:
            along = np.linspace(body.at(start), body.at(end), 9)
            gaps = [(piece.distance(at), piece.name) for piece in solid for at in along]
            gap, what = min([(along[:, Y].min(), "floor"), *gaps])
            if radius - gap > 2.5:
                yield f"{name}: {start} to {end} is {radius - gap:.1f} cm into the {what}"


def one_viewpoint(exercise, frames):
    views = [(name, body.frame.get("view", "side")) for name, body in bodies(frames)]
    for name, view in views:
        if view != views[0][1]:
            yield f"{name}: the view is {view}, but the first is {views[0][1]}"


def a_side_is_marked(exercise, frames):
    marked = [part for f in frames if not f.get("hidden") for part in f.get("works", ())]
    if exercise.each_side and not any(part.startswith((*SIDES, "neck")) for part in marked):
        yield "it is done on each side, but `works` names no right_ or left_ part"


def fields_are_known(exercise, frames):
    for number, frame in enumerate(frames, 1):
        unknown = (frame.keys() - set(FIELDS.split())) | (set(frame.get("works", ())) - PARTS)
        for name in unknown | (set(frame.get("cues", ())) - set(CUES.split())):
            yield f"frame {number}: {name} is unknown"


def joints_match_the_demands(exercise, frames):
    for name, body in bodies(frames):
        frame = body.frame
        seen = [
            (Demand.SPINAL_EXTENSION, "arch", frame.get("arch", 0), 5),
            (Demand.SPINAL_FLEXION, "slump", -frame.get("arch", 0), 10),
            (Demand.TWISTING, "twist", abs(frame.get("twist", 0)), 15),
            (Demand.NECK_MOVEMENT, "look", abs(frame.get("look", 0)), 25),
        ]
        for side in SIDES:
            shoulder, _, hand = body.limb(side, "arm")
            _, up, right = (hand - shoulder) @ body.chest
            bends = angles(body, side)
            seen += [
                (Demand.DEEP_HIP_FLEXION, f"{side} hip bend", bends["hip bend"], 93),
                (Demand.DEEP_KNEE_FLEXION, f"{side} knee bend", bends["knee bend"], 115),
                (Demand.WIDE_REACH, f"{side} hand's reach out", SIDES[side] * right, 38),
            ]
            if hand[Y] > shoulder[Y]:
                seen.append((Demand.OVERHEAD, f"{side} hand's height", up, 25))
        for demand, what, amount, most in seen:
            if round(amount) > most and demand not in exercise.demands:
                yield f"{name}: {what} is {amount:.0f}, over {most}, but no {demand.name} tag"


def pose_matches_the_position(exercise, frames):
    drawn = {posture(body) for _, body in bodies(frames)}
    tagged = Position.STANDING if exercise.position is Position.WALKING else exercise.position
    if tagged not in drawn or (tagged in (Position.SEATED, Position.LYING) and len(drawn) > 1):
        yield f"the position is {exercise.position}, but the frames are {', '.join(sorted(drawn))}"
    rises = {Position.SEATED, Position.STANDING} <= drawn
    if rises and Demand.CHAIR_RISE not in exercise.demands:
        yield "it rises from a chair, but has no CHAIR_RISE tag"
    if (Equipment.BAND in exercise.equipment) != any(f.get("bands") for f in frames):
        yield "a band is drawn or needed, but not both"
    weights = any("weight" in f.get("holds", ()) for f in frames)
    if weights and Demand.FREE_WEIGHTS not in exercise.demands:
        yield "a weight is drawn, but there is no FREE_WEIGHTS tag"


CHECKS = [
    fields_are_known,
    joints_in_range,
    limbs_reach,
    feet_are_down,
    hips_on_the_seat,
    hands_on_their_support,
    nothing_passes_through_furniture,
    one_viewpoint,
    a_side_is_marked,
    joints_match_the_demands,
    pose_matches_the_position,
]
