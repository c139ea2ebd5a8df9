from hypothesis import given
from hypothesis import strategies as st

from topicsite.queries.discussion import Entry, Thread


def thread_of(parents):
    thread = Thread(article=None)
    thread.entries = [
        Entry(number, str(number), str(parent), None, None, None, None, None)
        for number, parent in enumerate(parents)
    ]
    return thread


@given(st.lists(st.integers(-1, 12), min_size=1, max_size=10))
def test_each_comment_appears_once_even_with_absent_parents_and_loops(parents):
    thread = thread_of(parents)
    assert sorted(thread.in_thread_order()) == thread.entries
    around = thread.around("0", most_before=3)
    assert thread.entries[0] in around
    assert len(set(around)) == len(around)


def test_a_chain_of_replies_can_be_longer_than_pythons_stack():
    thread = thread_of(range(-1, 5000))
    assert list(thread.in_thread_order()) == thread.entries
