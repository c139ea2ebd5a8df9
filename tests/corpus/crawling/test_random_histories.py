"""Random histories of one newspaper, checked after each step against a plain model of it.

All text is fictional and model-written.
"""

import csv
import io
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

import pytest
from django.core.management import call_command

from scraping.files.entries import Options
from tests.sample_pages import (
    article_page,
    as_html,
    days_ago,
    paragraphs,
    wordpress_comment,
    wordpress_head,
)
from tests.scraping.files.samples import written
from topicsite.analysis.linking.corrections import correct
from topicsite.analysis.models.linking import Link, Verdict
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.identity.commenters import Pseudonyms
from topicsite.corpus.importing.files import import_file
from topicsite.corpus.models import Article, Comment, Outlet
from topicsite.corpus.storing.erasure import erase_comments
from topicsite.corpus.storing.outlets import rename_outlet
from topicsite.jobs.runner import run_here
from topicsite.support.progress import silent

pytestmark = pytest.mark.long

NAMES = ["Ann", "Bob", "Cy", "Dee", "Eli", "Flo"]
COLUMNS = ["article_url", "id", "author", "published", "text"]
STEPS = 36


@dataclass(eq=False)
class Said:
    number: int
    author: str
    text: str
    is_on_site: bool
    is_shown: bool = True
    is_stored: bool = True
    tied_to: str | None = None

    @property
    def time(self):
        return (days_ago(1).replace(hour=0, minute=0, second=0)) + timedelta(minutes=self.number)


@dataclass
class Story:
    slug: str
    number: int
    sentences: dict[str, str]
    """By a key that stays the same through small edits."""
    comments: list[Said] = field(default_factory=list)
    removed: dict[str, str] = field(default_factory=dict)
    texts: set[str] = field(default_factory=set)

    @property
    def shown(self):
        return [self.sentences[key] for key in sorted(self.sentences)]


class History:
    def __init__(self, paper, folder, seed):
        self.paper, self.folder, self.random = paper, folder, random.Random(seed)
        self.numbers, self.erased, self.files, self.stories = count(1), set(), [], []
        for number, slug in enumerate(["ferry", "pier"], start=1):
            paper.publish(slug)
            story = Story(slug, number, dict(zip("abcdefgh", paragraphs(slug, 8), strict=True)))
            self.stories.append(story)
            self.serve(story)
        self.outlet = scrape_url(paper.url).outlet
        self.names = [self.outlet.name]

    def step(self):
        steps = [self.post, self.import_new, self.import_copies] * 2 + [
            self.edit_comment, self.moderate, self.import_again, self.edit_article, self.paywall,
            self.correct, self.correct, self.rename, self.merge_a_copy, self.erase, self.delete,
        ]  # fmt: skip
        step = self.random.choice(steps)
        step(self.random.choice(self.stories))
        return step.__name__

    def post(self, story):
        story.comments += [self.say(is_on_site=True) for _ in range(3)]
        self.scrape(story)

    def edit_comment(self, story):
        for said in self.some(c for c in story.comments if c.is_on_site and len(c.text) > 3):
            said.text = paragraphs(next(self.numbers), 1)[0]
        self.scrape(story)

    def moderate(self, story):
        for said in self.some(c for c in story.comments if c.is_on_site):
            said.is_shown = not said.is_shown
        self.scrape(story)

    def import_new(self, story):
        new = [self.say(is_on_site=False) for _ in range(2)]
        story.comments += new
        self.bring(story, new, leave_out=self.some(["id"], 0.5))

    def import_copies(self, story):
        copies = self.some((c for c in story.comments if c.is_shown), 0.7)
        self.bring(story, copies, leave_out=self.some(["id", "author"], 0.5))

    def import_again(self, story):
        for path, comments in self.some(self.files):
            if all(said.is_shown for said in comments):
                import_file(path, Options(kind="comments"), outlet=self.random.choice(self.names))

    def edit_article(self, story):
        key = self.random.choice("bcdef")
        if key in story.removed:
            story.sentences[key] = story.removed.pop(key)
        elif self.random.random() < 0.5:
            story.removed[key] = story.sentences.pop(key)
        else:
            story.sentences[key] = story.sentences[key].replace(" ", " really ", 1)
        self.scrape(story)

    def paywall(self, story):
        self.serve(story, [*story.shown[:2], "Get unlimited access for 1 euro a week."])
        scrape_outlet(self.outlet)
        self.serve(story)

    def correct(self, story):
        for said in self.some(self.expected(story)):
            said.tied_to = self.random.choice(sorted(story.sentences))
            row = self.row(said)
            sentence = row.article.sentences.get(text=story.sentences[said.tied_to])
            correct(row, "specific", sentence, None)

    def rename(self, story):
        self.names.append(f"Name {next(self.numbers)}")
        rename_outlet(self.outlet.pk, self.names[-1])

    def merge_a_copy(self, story):
        name = f"Copy {next(self.numbers)}"
        comments = [self.fields(said) | {"id": said.number} for said in self.expected(story)]
        copy = {"url": self.url(story), "text": "\n\n".join(story.shown), "comments": comments}
        import_file(written(self.folder, json.dumps(copy), name), outlet=name)
        call_command("outlet", "merge", name, self.random.choice(self.names))
        self.names.append(name)

    def erase(self, story):
        name = self.random.choice(NAMES[:3])
        self.erased.add(name)
        pseudonyms = Pseudonyms(Outlet.objects.get()).all_of(name)
        run_here("erase_commenters", silent, pseudonyms=list(pseudonyms))

    def delete(self, story):
        for said in self.some(self.expected(story), 0.1):
            if len(said.text) > 3:
                erase_comments([self.row(said).pk])
                said.is_stored = False

    def check(self):
        assert Article.objects.count() == len(self.stories)
        pseudonyms = Pseudonyms(Outlet.objects.get())
        for story in self.stories:
            article = Article.objects.get(url=self.url(story))
            assert article.text == "\n\n".join(story.shown)
            assert story.texts <= {article.text, *article.versions.values_list("text", flat=True)}
            stored = Counter(article.comments.values_list("published", "text"))
            assert stored == Counter((said.time, said.text) for said in self.expected(story))
            assert article.comment_count == stored.total()
            for said in self.expected(story):
                assert self.row(said).author in pseudonyms.all_of(said.author)

    def check_corrections(self):
        run_here("analyze", silent)
        for story in self.stories:
            for said in self.expected(story):
                row = self.row(said)
                assert Verdict.objects.get(comment=row).corrected == bool(said.tied_to)
                if said.tied_to:
                    tied = Link.objects.filter(comment=row).values_list("sentence__text", flat=True)
                    assert next(iter(tied), None) == story.sentences.get(said.tied_to)

    def expected(self, story):
        kept = (said for said in story.comments if said.is_shown and said.is_stored)
        return [said for said in kept if said.author not in self.erased]

    def row(self, said):
        return Comment.objects.get(published=said.time)

    def some(self, items, share=0.3):
        return [item for item in items if self.random.random() < share]

    def say(self, is_on_site):
        number, author = next(self.numbers), self.random.choice(NAMES)
        text = self.random.choice(["RIP", paragraphs(number, 1)[0]])
        return Said(number, author, text, is_on_site)

    def url(self, story):
        return self.paper.url + story.slug

    def fields(self, said):
        return {"author": said.author, "published": said.time.isoformat(), "text": said.text}

    def bring(self, story, comments, leave_out):
        rows = [
            {"article_url": self.url(story), "id": number, **self.fields(said)}
            for number, said in enumerate(comments, start=1)
        ]
        content = io.StringIO()
        columns = [column for column in COLUMNS if column not in leave_out]
        writer = csv.DictWriter(content, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
        path = written(self.folder, content.getvalue(), f"{next(self.numbers)}.csv")
        if rows:
            self.files.append((path, comments))
            import_file(path, Options(kind="comments"), outlet=self.random.choice(self.names))

    def serve(self, story, sentences=None):
        body, head = as_html(sentences or story.shown), wordpress_head(story.number)
        self.paper.site[f"/{story.slug}"] = article_page(story.slug, body=body, head=head)
        story.texts.add("\n\n".join(story.shown))
        on_site = (said for said in story.comments if said.is_on_site and said.is_shown)
        self.paper.comments[story.number] = [
            wordpress_comment(said.number, said.text)
            | {"author_name": said.author, "date_gmt": f"{said.time:%Y-%m-%dT%H:%M:%S}"}
            for said in on_site
        ]

    def scrape(self, story):
        self.serve(story)
        assert scrape_outlet(self.outlet).problem == ""


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 45, 49])
def test_nothing_is_lost_or_doubled_and_no_erased_commenter_returns(paper, tmp_path, seed):
    history = History(paper, tmp_path, seed)
    for number in range(1, STEPS + 1):
        print(history.step())
        history.check()
        if number % 12 == 0:
            history.check_corrections()
