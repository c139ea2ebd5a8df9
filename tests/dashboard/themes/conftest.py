import pytest

from tests.dashboard.labelled import general, labelled_article, off_topic
from tests.factories import comment
from tests.models_core.themes.subjects import SUBJECTS, about


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def discussed(db):
    """Twelve comments on each subject, with ids such as "ferry-3", and five off-topic ones."""
    on_topic = [
        (
            comment(
                name := f"{subject}-{number}", f"{text} So much for the {subject}.", author=name
            ),
            general(),
        )
        for subject in SUBJECTS
        for number, text in enumerate(about(subject, 12))
    ]
    spam = [(comment(f"spam-{n}", f"Casino bonus jackpot {n}"), off_topic()) for n in range(5)]
    return labelled_article(on_topic + spam)
