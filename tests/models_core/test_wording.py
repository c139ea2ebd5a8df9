import random

import numpy as np
import pytest

from models_core.text.tokens import sentences
from models_core.wording import Side, Text, contrast, log_odds
from tests.subjects import SUBJECTS, text_on


def test_log_odds_follow_the_published_formula_and_are_antisymmetric():
    here, there, prior = np.array([30, 70]), np.array([10, 190]), np.array([2.0, 8.0])
    ratio, z = log_odds(here, 100, there, 200, prior)
    assert ratio[0] == pytest.approx(np.log(32 / 78) - np.log(12 / 198))
    assert z[0] == pytest.approx(ratio[0] / (1 / 32 + 1 / 12) ** 0.5)
    assert log_odds(there, 200, here, 100, prior)[1] == pytest.approx(-z)


def articles(outlet, count, *extra, subject="ferry"):
    """Each of `extra` is a sentence that every one of them has, ended in words of its own."""
    draw, texts = random.Random(f"{outlet} {subject} {extra}"), []
    for _ in range(count):
        words = SUBJECTS[subject].split()
        own = [", ".join(draw.sample(words, 10)) + "." for _ in range(len(extra) + 5)]
        added = [each.format(tail) for each, tail in zip(extra, own, strict=False)]
        texts.append(Text(outlet, "", list(enumerate([*added, *own[len(extra) :]]))))
    return texts


def found(these, those=None, others=(), **options):
    sides = Side(these, others), Side(those or articles("Lantern", 40), ())
    phrases = contrast(sides, "en", ["Ledger", "Lantern"], **options).phrases
    return [{each.written: each for each in side} for side in phrases]


def test_each_side_gets_its_own_name_for_a_thing_as_a_whole_phrase():
    these, those = found(
        articles("Ledger", 40, "Fare dodgers, {}"), articles("Lantern", 40, "Free riders, {}")
    )
    assert (list(these), list(those)) == (["Fare dodgers"], ["Free riders"])
    assert [len(uses) for uses in these["Fare dodgers"].uses] == [40, 0]
    assert these["Fare dodgers"].is_clear


def test_sides_that_write_alike_have_no_clear_phrase():
    def side(seed):
        texts = (sentences(text_on("ferry", f"{seed} {number}")) for number in range(60))
        return [Text("Ledger", "", list(enumerate(each))) for each in texts]

    for seed in range(5):
        these, those = found(side(seed), side(-seed - 1))
        assert not any(phrase.is_clear for phrase in [*these.values(), *those.values()])


def test_one_prolific_article_and_wire_copy_make_no_phrase():
    prolific = articles("Ledger", 1, *["Fare dodgers, {}"] * 60)
    [wire] = articles("Agency", 1, "Free riders, {}")
    copies = [Text(f"Outlet {n}", "", [*wire.sentences, (9, f"Line {n}.")]) for n in range(40)]
    these = articles("Ledger", 40) + prolific + copies
    result = contrast([Side(these, ()), Side(articles("Lantern", 40), ())], "en", ())

    assert result.counted == (42, 40)
    assert result.phrases[0] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Odile Marsh, {}",  # Her byline.
        "The Ledger, exclusive, {}",
        "The Lantern, {}",
        "Archive picture, {} Stillwater Images",
        "Subscribe to our splendid newsletter for more about it all: {}",
    ],
)
def test_bylines_names_captions_and_boilerplate_make_no_phrase(sentence):
    these = [text._replace(byline="Odile Marsh") for text in articles("Ledger", 40, sentence)]
    assert found(these)[0] == {}


def test_a_phrase_that_a_side_uses_on_every_subject_is_left_out():
    these, others = (articles("Ledger", 40, "Allegedly, {}", subject=s) for s in ("ferry", "bank"))
    assert list(found(these)[0]) == ["Allegedly"]
    assert found(these, others=others)[0] == {}


def test_only_the_passages_around_the_subject_are_read():
    these = articles("Ledger", 40, "Fare dodgers, {}", *["{}"] * 6, "Tolls, {}")
    those = articles("Lantern", 40, *["{}"] * 7, "Tolls, {}")
    assert list(found(these, those)[0]) == ["Fare dodgers"]
    assert found(these, those, mentions=lambda sentence: "Tolls" in sentence)[0] == {}


def test_one_outlets_habit_is_not_its_groups():
    habit = articles("Ledger", 15, "Fare dodgers, {}")
    assert list(found(habit)[0]) == ["Fare dodgers"]
    assert found(habit + articles("Herald", 15) + articles("Post", 15))[0] == {}
