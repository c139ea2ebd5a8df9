"""Short texts on known subjects. They are fictional, drawn from model-written word lists."""

import random

SUBJECTS = {
    "ferry": "ferry harbour timetable captain deck pier tide cabin",
    "hospital": "hospital nurse surgeon ward ambulance clinic patient medicine",
    "football": "football goalkeeper referee penalty stadium striker league coach",
}


def about(subject, count, seed=0):
    draw = random.Random(f"{subject}{seed}")
    words = SUBJECTS[subject].split()
    return [
        "The {}, the {}, the {} and the {}.".format(*draw.sample(words, 4)) for _ in range(count)
    ]


def mixed(count=30, seed=0):
    """The texts, subject after subject, and the subject of each."""
    texts = [text for subject in SUBJECTS for text in about(subject, count, seed)]
    return texts, [subject for subject in SUBJECTS for _ in range(count)]
