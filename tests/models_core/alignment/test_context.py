from hypothesis import given
from hypothesis import strategies as st

from models_core.alignment.features.context import NO_PARENT, reply_tree
from models_core.alignment.thread import Comment


@given(st.lists(st.none() | st.integers(-2, 12), max_size=12))
def test_any_parents_become_a_forest(given_parents):
    parents, depths = reply_tree([Comment("", parent) for parent in given_parents])
    for number, parent in enumerate(parents):
        if parent == NO_PARENT:
            assert depths[number] == (given_parents[number] is not None)
        else:
            assert parent == given_parents[number]
            assert depths[number] == depths[parent] + 1


def test_a_circle_loses_one_link_only():
    parents, _ = reply_tree([Comment("", 1), Comment("", 2), Comment("", 0)])
    assert list(parents).count(NO_PARENT) == 1


def test_a_chain_deeper_than_pythons_stack_is_followed():
    chain = [Comment("", number + 1) for number in range(20_000)] + [Comment("")]
    assert reply_tree(chain).depths[0] == 20_000
