from hypothesis import given
from hypothesis import strategies as st

from topicsite.queries.discussion import Discussion, Entry, Filters, Thread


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


@given(st.lists(st.sampled_from(["general", "irrelevant"]), min_size=1), st.integers(0, 12))
def test_next_leads_from_any_comment_through_all_that_are_listed_after_it(labels, start):
    discussion = Discussion(None, Filters(label="general"))
    discussion.thread.entries = [
        Entry(pk, str(pk), "", None, label, 0.5, "", None) for pk, label in enumerate(labels)
    ]
    due = [pk for pk, label in enumerate(labels) if label == "general" and pk >= start]
    read = []
    while due and start is not None:
        page = discussion.excerpt(3, 1, start)
        read, start = read + [entry.pk for entry in page.entries], page.next
    assert read == due
