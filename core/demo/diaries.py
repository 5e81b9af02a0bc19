"""Lists what two fictitious patients wrote: days ago, the time it began, and the words."""

from datetime import time

DIARIES: dict[str, list[tuple[int, time | None, str]]] = {
    "Ada Example": [
        (16, time(14), "Swam for half an hour, watch in the locker"),
        (12, time(10), "walked to the park and back, 30 mins"),
        (9, time(14), "pool again. 2 x 20 min of lengths"),
        (6, None, "Watched the tennis all afternoon"),
        (4, time(11), "Pruned the roses, 45 minutes"),
        (2, time(14), "swiming 40 min, felt good"),
        (1, None, "Round at Joy's, the usual"),
    ],
    "Hana Specimen": [
        (19, time(10), "Arm weights in my chair, 20 min"),
        (15, time(9, 30), "chair exercise class for half an hour"),
        (12, time(10), "resistance band 25 mins"),
        (10, None, "Meant to do my exercises but had a nap instead"),
        (8, time(15), "Dumbbells 20 min"),
        (3, time(10), "band exercises 2 x 15 min"),
    ],
}
