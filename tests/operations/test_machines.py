"""Past one machine: moving the data, and workers that share only a database and a queue."""

import json

import pytest

from tests.operations.installation import Visitor, free_port
from tests.operations.newsroom import sample_as_jsonl
from tests.workers import wait_until
from topicsite.demo.servers import SampleSites

pytestmark = pytest.mark.slow

EDIT = """
from django.contrib.auth.models import User
from topicsite.analysis.linking.corrections import correct
from topicsite.analysis.models.topics import Topic
from topicsite.corpus.models import Comment
correct(Comment.objects.earliest("pk"), "irrelevant", None, User.objects.get())
assert Topic.objects.update(name="Färjor")
"""
NAMES = """
import json
from topicsite.analysis.models.topics import Topic
print(json.dumps(list(Topic.objects.values_list("name", flat=True).distinct())))
"""
HOLDERS = """
import json
from topicsite.jobs.models import Job
parts = Job.objects.filter(kind="link_batch", state="done")
print(json.dumps(sorted({part.holder for part in parts})))
"""


def test_exports_are_identical_from_sqlite_to_sqlite_to_postgresql_and_back(
    install, postgres, tmp_path
):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text(sample_as_jsonl())
    site = install()
    site.run("import", corpus)
    site.run("analyze")
    password = site.run("password").stdout.split()[-1]
    site.shell(EDIT)
    expected = site.exports()
    assert all(expected.values())

    for number, settings in enumerate([{}, {"DATABASE_URL": postgres.url}, {}]):
        server = site.serve("--no-workers")
        with Visitor(server.url) as admin:
            assert admin.sign_in(password).status_code == 302
        site.run("backup", tmp_path / f"backup-{number}")
        site = install(**settings)
        site.run("restore", tmp_path / f"backup-{number}")
        site.run("import", corpus)  # With another salt, this would change every author.
        assert site.exports() == expected
        assert site.shell(NAMES) == ["Färjor"]


@pytest.mark.parametrize("queue", ["PostgreSQL", "Redis"])
def test_workers_with_separate_folders_share_the_work(
    install, postgres, start_program, tmp_path, queue
):
    shared = {"DATABASE_URL": postgres.url}
    if queue == "Redis":
        port = free_port()
        start_program("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
        shared["REDIS_URL"] = f"redis://127.0.0.1:{port}"
    rows = [json.loads(line) for line in sample_as_jsonl().splitlines()]
    copies = [row | {"outlet": f"{row['outlet']} {copy}"} for row in rows for copy in range(2)]
    (tmp_path / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in copies))

    with SampleSites() as sites:
        shared["FETCH_UNTHROTTLED"] = ",".join(sites.hosts)
        web = install(**shared)
        # They start together, on a database that has no tables yet.
        workers = [install(**shared).start("worker") for _ in range(2)]
        server = web.serve("--no-workers")
        web.run("import", tmp_path / "corpus.jsonl")
        with Visitor(server.url) as admin:
            admin.sign_in(server.password)
            wait_until(lambda: admin.get("/admin/jobs/job/").text.count("analysis on") == 2)
            web.run("analyze")
            assert len(web.shell(HOLDERS)) > 1

            web.run("scrape", *sites.homes.values())
            sites.publish_the_rest()
            job = admin.submit("/admin/corpus/outlet/rescrape-all/").headers["Location"]
            assert admin.wait_for_job(job) == ["done"] * (2 + len(sites.homes))
    comments = [json.loads(line) for line in web.run("export", "comments").stdout.splitlines()]
    assert len(comments) == 3 * sum(len(row["comments"]) for row in rows)
    assert all(comment["label"] for comment in comments)
    assert all("Traceback" not in worker.output() for worker in workers)
