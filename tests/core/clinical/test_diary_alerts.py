"""Falls and warning symptoms in diary entries. The entries are model-written."""

import time

import pytest

from core.clinical.diary_alerts import Alert, alerts_in

# Each key names the alerts that its entries raise, and they raise no others.
ENTRIES = {
    "FALL": """
        had a tumble
        Went down in the kitchen
        legs gave way and I ended up on the floor
        Found on the floor by the carer at 8am
        slipped on the ice and landed on my hip
        tripped
        Tripped over the cat, grazed knee
        came off my bike
        feel over in the garden
        FELL IN BATHROOM
        no walk today, fell in the kitchen
        no walk today fell in the kitchen
        not sure why I fell
        she fell
        Mum fell getting out of bed
        my husband fell on the stairs
        Had a fall on Tuesday so resting
        another fall last night
        didn't see the kerb and fell
        didn't hurt myself when I fell
        slid off the chair and couldn't get up
        went flying on the wet leaves
        lost my balance and toppled over
        fell asleep in the chair and fell off it
        fell behind the sofa reaching for the plug
        I fell walking to the shops
        walking with my grandson and fell
        my daughter found me lying on the bathroom floor
        the dog pulled me over
        Dad has fallen twice this week
        Fall in hallway 3pm, no injury
        never had a fall before but did today
        fell out of bed
    """,
    "NEAR_FALL": """
        nearly fell on the step
        tripped but didn't fall
        stumbled and caught myself on the rail
        legs gave way
        lost my balance twice
        almost went over in the shower
        slipped but managed to grab the rail
        would have fallen without my stick
    """,
    "FALL HEAD_KNOCK DIZZINESS": "walked 10 minutes, got dizzy and fell, hit her head",
    "FALL HEAD_KNOCK": "fell and banged the back of my head",
    "HEAD_KNOCK": """
        bumped my head on the cupboard
        nasty knock to the head
        has a lump on his forehead
    """,
    "FAINT": """
        fainted in church
        blacked out for a few seconds
        passed out after standing up
        he collapsed at the bus stop
        lost consciousness briefly
    """,
    "DIZZINESS": """
        came over all funny
        room was spinning
        bit dizy this morning
        didn't go out as felt dizzy
        didn’t go out felt dizzy
        light-headed on standing
        felt faint in the queue
        had a funny turn
        no chest pain but giddy
        never felt so dizzy
        dizziness no better
        couldn't stop feeling dizzy
    """,
    "CHEST_DISCOMFORT": """
        tight chest
        used my GTN spray
        couldn't walk because of chest pain
        chest felt heavy going up the hill
        pain in my chest and down the left arm
        angina came on after 5 mins
        ache in my jaw when walking
        no dizziness, chest pain on the stairs
        chest press then had chest pains
    """,
    "BREATHLESSNESS": """
        couldn't get my breath
        Couldn’t breathe lying flat
        very short of breath today
        woke up breathless in the night
        out of breath just sitting
        so puffed I had to stop
        more breathless than usual
        gasping for air
        breathless getting dressed
        lips went blue
    """,
    "PALPITATIONS": """
        heart was racing
        palpatations after lunch
        pulse all over the place
        heart kept skipping beats
        fluttering in my chest
    """,
    "STROKE_SIGNS": """
        speech was slurred for ten minutes
        face drooping on one side
        left arm went numb and weak
        couldn't get her words out
        doctor thinks it was a TIA
    """,
    "LOW_GLUCOSE": """
        had a hypo
        blood sugar dropped after the walk
        glucose 3.2 after swimming
        sugars low, had jelly babies
    """,
    "SWELLING": """
        ankles very swollen
        swollen left calf
        puffy feet tonight
    """,
    "DEVICE_SHOCK": """
        my ICD went off
        got a shock from the defibrillator
    """,
    "PALLOR_OR_CONFUSION": """
        went grey and clammy
        Mum very confused this afternoon
        broke out in a cold sweat
    """,
    "": """
        no chest pain or dizziness today
        No dizziness, chest pain or palpitations
        didn't fall
        didnt fall today
        never felt dizzy
        no falls this week
        haven't had a fall since March
        didn't need my GTN spray
        walked 20 min without getting breathless
        Falls: none
        ankles not swollen
        chest pain free all week
        didn't trip or fall
        fell asleep
        fell behind
        fell behind with my exercises
        fell walking in the Lakes
        raked the fall leaves
        hoping to hike more this fall
        snow fell
        my weight fell
        blood pressure fell to 130/80
        trip to the shops
        falls class
        walked to Aysgarth Falls
        afraid of falling
        worried I might fall
        practised getting up off the floor
        chest press
        chest stretch
        slipped on my shoes
        slipped out for a walk
        went down to the shops
        went over to Jean's
        a bit puffed on the hill
        nicely out of breath
        slightly breathless but could talk
        my grandson fell off his bike
        visited a friend who had a fall
        put the washing in the tumble dryer
        swam breast stroke
        spinning class 45 min
        got my heart pumping
        heart rate 110
        glucose 6.4 before the walk
        hit the pillow at ten
        stumbled across a lovely cafe
        collapsed on the sofa after gardening
        exercises lying on the floor
        told to stop if I feel dizzy
        I feel over the moon
        tight calves after the hill
    """,
}


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        (entry.strip(), names)
        for names, entries in ENTRIES.items()
        for entry in entries.strip().splitlines()
    ],
)
def test_entry_raises_its_alerts_in_order(entry: str, names: str) -> None:
    assert [alert.name for alert in alerts_in(entry)] == names.split()


def test_every_alert_has_entries() -> None:
    assert set(" ".join(ENTRIES).split()) == set(Alert.__members__)


@pytest.mark.parametrize("entry", ["", " \n", "...", "12345", "산책 30분", "\x00"])
def test_entry_without_english_raises_nothing(entry: str) -> None:
    assert alerts_in(entry) == ()


@pytest.mark.parametrize(
    "piece", ["a", " ", "1", "no ", "no fall ", "not dizzy or ", "chest ", "puffed ", "my very "]
)
def test_long_repetitive_entry_is_read_quickly(piece: str) -> None:
    start = time.process_time()
    alerts_in(piece * (2000 // len(piece)))
    assert time.process_time() - start < 0.25
