"""Reports of a few events by several outlets. All of it is fictional and model-written."""

from datetime import UTC, datetime

from tests import factories
from topicsite.analysis import stories
from topicsite.support.progress import silent

MORNING = datetime(2026, 3, 2, 8, tzinfo=UTC)
AGENCY_COPY = (
    "A fire destroyed the Tarn Street bakery in Kelmouth on Monday, and crews from four stations "
    "needed six hours to put out the blaze. Nobody was hurt. Investigators believe that the fire "
    "began in a faulty oven. The owner, Mira Oduya, said that she would rebuild the bakery."
)
FIRE = [
    ("Fire destroys Tarn Street bakery", AGENCY_COPY),
    ("Kelmouth bakery burns down", f"{AGENCY_COPY} Sign up for our evening letter."),
    (
        "Negligence blamed for bakery fire",
        "Neighbours accuse the landlord of negligence after the blaze at Mira Oduya's bakery in "
        "Tarn Street. A faulty oven had been reported twice before Monday's fire, they told crews.",
    ),
]
CHESS = [
    (
        "Schoolgirl wins national chess title",
        "Ines Varga, twelve, won the national chess championship by beating a grandmaster.",
    ),
    (
        "Varga is youngest chess champion",
        "A grandmaster resigned to twelve-year-old Ines Varga in the chess championship final.",
    ),
]
OTTERS = ("Otters return to the Brass", "Wardens counted nine otter cubs on the river this spring.")


def store_report(outlet, report, published=MORNING, id=None, **fields):
    title, text = report
    id = id or title.lower().replace(" ", "-")
    record = factories.article(
        id, url=f"https://{outlet}/{id}", title=title, text=text, published=published, **fields
    )
    return factories.store(record, outlet)


def group_stories(progress=silent):
    stories.update(progress, lambda: None)
