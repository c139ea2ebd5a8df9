"""What needs the admin."""

from typing import NamedTuple

from django.db.models import OuterRef, Subquery
from django.urls import reverse

from topicsite.corpus.models import Outlet
from topicsite.corpus.models.scrapes import ScrapeReport
from topicsite.jobs.health import problems
from topicsite.jobs.models import Job

MOST_OF_A_KIND = 5


class Concern(NamedTuple):
    text: str
    action: str
    url: str


def concerns() -> list[Concern]:
    jobs, sources = reverse("admin:jobs_job_changelist"), reverse("sources:index")
    last_problem = ScrapeReport.objects.filter(outlet=OuterRef("pk")).values("problem")[:1]
    failing = Outlet.objects.annotate(problem=Subquery(last_problem)).filter(problem__gt="")
    return [
        *(Concern(sentence, "See the jobs", jobs) for sentence in problems().values()),
        *(
            Concern(f"{job.title} failed. {job.error}", "See the jobs", jobs)
            for job in Job.objects.recent_failures()[:MOST_OF_A_KIND]
        ),
        *(
            Concern(f"{name} could not be scraped. {problem}", "See the sources", sources)
            for name, problem in failing.values_list("name", "problem")[:MOST_OF_A_KIND]
        ),
    ]
