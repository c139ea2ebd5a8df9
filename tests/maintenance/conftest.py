import pytest
from django.contrib.auth.models import User

from tests import factories

RARE_WORD = "zanzibarbecue"


@pytest.fixture
def thread():
    return [
        factories.comment("c1", author="Jane Doe"),
        factories.comment("c2", f"Jane is right: {RARE_WORD}.", author="Jane Doe"),
        factories.comment("c3", "Jane Doe forgets the night crossing.", author="Sam", parent="c1"),
    ]


@pytest.fixture
def article(transactional_db, thread):
    return factories.store(factories.article(comments=thread))


@pytest.fixture
def editor(client, article):
    """A signed-in client with the staff role, and none of Django's permissions."""
    client.force_login(User.objects.create_user("editor", is_staff=True))
    return client
