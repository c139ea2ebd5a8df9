import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


def test_the_word_graph_follows_its_method_at_once_and_its_dates_on_show(page):
    page.goto("/topics/graph/?from=&to=")
    expect(page.locator(".word-graph")).to_be_visible()
    with page.expect_response(lambda answer: "louvain" in answer.url and answer.status == 200):
        page.get_by_label("Clustering").select_option("louvain")
    page.get_by_label("From").fill("2000-01-01")
    assert "louvain" in page.url and "2000" not in page.url

    page.get_by_role("button", name="Show").click()

    expect(page.get_by_label("Clustering")).to_have_value("louvain")
    assert "from=2000-01-01" in page.get_by_role("link", name="List").get_attribute("href")
    page.locator("[data-word] text").first.click()
    expect(page.locator(".word-panel")).to_contain_text("of the graph’s")
