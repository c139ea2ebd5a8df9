"""Against Debian's WordPress: `.ci/wordpress run pytest -m slow THIS_FILE`.

All posts and comments are fictional and model-written.
"""

import json
import os
import subprocess

import pytest

from scraping import wordpress
from tests.sample_pages import as_html, paragraphs
from topicsite.corpus.crawling.scrapes import scrape_outlet, scrape_url
from topicsite.corpus.crawling.sources import scrape_status
from topicsite.corpus.models import Article, Comment

URL = os.environ.get("TOPICSITE_TEST_WORDPRESS_URL", "")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.django_db,
    pytest.mark.skipif(not URL, reason="needs .ci/wordpress"),
]

POSTS = {f"Harbour notes {n}": paragraphs(n, 3) for n in range(24)} | {"Brief": ["Back on Monday."]}

FILL = """
$earlier = get_posts(['numberposts' => -1, 'post_status' => 'any']);
foreach ($earlier as $old) wp_delete_post($old->ID, true);
foreach ($given['options'] as $name => $value) update_option($name, $value);
$wp_rewrite->init();
flush_rewrite_rules(false);
wp_defer_comment_counting(true);
$age = count($given['posts']);
foreach ($given['posts'] as $title => $content) {
    $post = wp_insert_post([
        'post_title' => $title, 'post_content' => $content, 'post_status' => 'publish',
        'post_author' => 1, 'post_date' => wp_date('Y-m-d H:i:s', time() - 86400 * $age--),
    ]);
}
wp_insert_post(['post_title' => 'Secret', 'post_content' => 'No.', 'post_status' => 'private']);
$ids = [];
for ($n = 0; $n < 250; $n++) {
    $ids[] = wp_insert_comment([
        'comment_post_ID' => $post, 'comment_author' => "Reader $n",
        'comment_content' => "<blockquote>Back on Monday.</blockquote>\\n\\nRemark $n & café",
        'comment_parent' => $n % 5 ? $ids[$n - 1] : 0,
        'comment_date' => wp_date('Y-m-d H:i:s', time() - 3600 + $n),
    ]);
}
$held = ['comment_post_ID' => $post, 'comment_content' => 'Held', 'comment_approved' => 0];
wp_insert_comment($held);
wp_defer_comment_counting(false);
return ['post' => $post, 'comments' => array_map('strval', $ids)];
"""

CHANGE = """
wp_update_comment(['comment_ID' => $given['comments'][7], 'comment_content' => 'Second thoughts.']);
wp_trash_comment($given['comments'][249]);
$late = ['comment_post_ID' => $given['post'], 'comment_content' => 'Late.'];
return (string) wp_insert_comment($late);
"""


def in_wordpress(code, given):
    program = (
        '$_SERVER["HTTP_HOST"] = "127.0.0.1"; require "wp-load.php";'
        '$given = json_decode(file_get_contents("php://stdin"), true);'
        f"echo json_encode((function () use ($given, $wp_rewrite) {{ {code} }})());"
    )
    answer = subprocess.run(
        ["php", "-d", "display_errors=stderr", "-r", program],
        cwd=os.environ["TOPICSITE_TEST_WORDPRESS_FOLDER"],
        input=json.dumps(given),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(answer.stdout)


def fill(posts, **options):
    switches = dict.fromkeys(("api_is_shut", "comments_are_hidden", "page_comments"), 0)
    defaults = {"timezone_string": "Asia/Kolkata", **switches}
    markup = {title: as_html(texts) for title, texts in posts.items()}
    return in_wordpress(FILL, {"posts": markup, "options": defaults | options})


def assert_thread(made, numbers=range(250)):
    ids = made["comments"]
    expected = {
        ids[n]: (ids[n - 1] if n % 5 else "", f"> Back on Monday.\n\nRemark {n} & café")
        for n in numbers
    }
    stored = Comment.objects.values_list("source_id", "parent_source_id", "text")
    assert {source_id: (parent, text) for source_id, parent, text in stored} == expected


def assert_rescrape_follows_changes(outlet, made):
    added = in_wordpress(CHANGE, made)
    report = scrape_outlet(outlet)
    assert (report.new, report.changed, report.failed) == (0, 0, 0)
    assert (report.new_comments, report.changed_comments, report.removed_comments) == (1, 1, 1)
    texts = dict(Comment.objects.values_list("source_id", "text"))
    assert (texts[added], texts[made["comments"][7]]) == ("Late.", "Second thoughts.")
    assert made["comments"][249] not in texts


@pytest.mark.parametrize(
    ("permalinks", "count", "page_size"),
    # More posts than the feed's ten and, the second time, than two pages of the API.
    [("/%year%/%monthnum%/%postname%/", 12, 100), ("", 25, 12)],
)
def test_the_home_page_brings_every_post_and_comment_and_later_their_changes(
    permalinks, count, page_size, monkeypatch
):
    monkeypatch.setattr(wordpress, "PAGE_SIZE", page_size)
    posts = dict(list(POSTS.items())[-count:])
    made = fill(posts, permalink_structure=permalinks)

    report = scrape_url(URL)

    assert (report.new, report.failed, report.problem) == (count, 0, "")
    stored = dict(Article.objects.values_list("title", "text"))
    assert stored == {title: "\n\n".join(texts) for title, texts in posts.items()}
    assert set(Article.objects.values_list("utc_offset", "precision")) == {(330, "exact")}
    assert_thread(made)
    assert not [
        listing.problem for listing in scrape_status(report.outlet).listings if listing.problem
    ]
    assert_rescrape_follows_changes(report.outlet, made)


@pytest.mark.parametrize("paged", [0, 1])
def test_with_the_api_shut_the_comments_come_from_the_pages(paged):
    posts = dict(list(POSTS.items())[-2:])
    made = fill(
        posts,
        permalink_structure="/%postname%/",
        api_is_shut=1,
        page_comments=paged,
        comments_per_page=20,
    )

    report = scrape_url(URL)

    assert (report.new, report.failed) == (2, 0)
    assert_thread(made)
    assert_rescrape_follows_changes(report.outlet, made)


@pytest.mark.parametrize("permalinks", ["/%postname%/", ""])
def test_with_nothing_else_the_comment_feed_gives_the_newest_ten(permalinks):
    posts = {"Brief": POSTS["Brief"]}
    made = fill(posts, permalink_structure=permalinks, api_is_shut=1, comments_are_hidden=1)

    report = scrape_url(URL)

    assert_thread(made, range(240, 250))
    assert "only the newest" in scrape_status(report.outlet).notes[0][0]
