from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.operations.installation import Installation

pytestmark = pytest.mark.slow

QUEUE_A_JOB = """
from topicsite.jobs.queue import enqueue
print(enqueue("analyze").pk)
"""


@pytest.mark.parametrize("path", ["/admin/jobs/job/", "/admin/jobs/job/1/change/"])
def test_a_page_that_polls_leads_to_the_sign_in_once_the_session_ends(browser, tmp_path, path):
    with closing(Installation(tmp_path / "data", tmp_path)) as site:
        server = site.serve("--no-workers")
        assert site.shell(QUEUE_A_JOB) == 1
        with browser.new_context(base_url=server.url) as context:
            page = context.new_page()
            page.goto(path)
            page.get_by_label("Username").fill("admin")
            page.get_by_label("Password").fill(server.password)
            page.get_by_role("button", name="Sign in").click()
            expect(page.locator(".job-progress")).to_contain_text("Waiting for its turn")

            site.run("password")
            expect(page).to_have_url(f"{server.url}/account/sign-in/?next={path}")
