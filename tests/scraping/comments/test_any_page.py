"""Comments found without selectors. All names and texts here are fictional and model-written."""

import random
from datetime import datetime

import pytest

from scraping.comments.reading import comments_in_markup
from scraping.page import Page
from tests.loopback import Answer
from tests.sample_pages import article_page, page, paragraphs, wordpress_collection, wordpress_head

SAID = [
    ("Ada Quill", "Doubling the fare will only put more cars on the quay."),
    ("bo_77", "Agreed"),
    ("Cleo", "Nurses have no other way to reach the hospital on a Sunday."),
]
# The section, with ITEMS in it, and one comment.
TEMPLATES = {
    "drupal": (
        '<section id="comments">ITEMS</section>',
        '<article id="comment-NUM" typeof="schema:Comment"><footer><span rel="schema:author">NAME'
        '</span><span property="schema:dateCreated" content="2026-03-01T10:05:00"></span></footer>'
        '<div property="schema:text"><p>TEXT</p></div></article>',
    ),
    "description list": (
        '<div id="comments"><dl>ITEMS</dl></div>',
        '<dt id="cNUM"><a href="https://x.example">NAME</a> said...</dt><dd><p>TEXT</p></dd>'
        '<dd><a href="#cNUM">March 1, 2026 at 10:05 AM</a></dd>',
    ),
    "table": (
        "<h3>Kommentare</h3><table>ITEMS</table>",
        '<tr><td class="autor">NAME</td><td>01.03.26, 10:05 Uhr</td><td>TEXT</td></tr>',
    ),
    "generated class names": (
        '<div class="x9">ITEMS</div>',
        '<div class="qa"><div class="qb"><span class="qc">NAME</span><span class="qd">1 марта 2026,'
        ' 10:05</span></div><div class="qe">TEXT</div><div><button>Ответить</button></div></div>',
    ),
    "korean": (
        "<div><h2>댓글</h2><ul>ITEMS</ul></div>",
        '<li><strong>NAME</strong><p>TEXT</p><span>2026년 3월 1일 10:05</span><a href="#">답글</a> '
        '<a href="#">신고</a></li>',
    ),
    "byline below": (
        '<div class="comentarios">ITEMS</div>',
        '<div class="comentario"><p>TEXT</p>'
        '<p class="pie">Por NAME el 1 de marzo de 2026 a las 10:05</p></div>',
    ),
    "byline in words": (
        '<ol class="commentaires">ITEMS</ol>',
        "<li><div>NAME, le 1er mars 2026 à 10h05</div><div>TEXT</div></li>",
    ),
    "no element for a comment": (
        '<div id="comments"><h2>Comments</h2>ITEMS</div>',
        '<p class="who"><b>NAME</b> 1 March 2026 10:05</p><p>TEXT</p><hr>',
    ),
    "no element, and the byline below": (
        '<div id="comments"><h2>Comments</h2>ITEMS</div>',
        '<p>TEXT</p><p class="posted">Posted by: NAME | March 1, 2026 10:05 AM</p>',
    ),
    "text among the details": (
        '<ul class="comments">ITEMS</ul>',
        '<li><div class="comment-info"><b class="name">NAME</b><i>1.3.2026 10:05</i>'
        '<p class="comment-text">TEXT</p></div></li>',
    ),
    "a subject, and a dash before the name": (
        '<div id="comments">ITEMS</div>',
        '<div class="comment"><p property="schema:name"><a href="#comment-NUM">Fares</a></p>'
        '<p>TEXT</p><div>– <a class="user">NAME</a></div><time>2026-03-01 10:05</time></div>',
    ),
    "a forum's table, with the day that each member joined": (
        "<h2>Replies</h2><table>ITEMS</table>",
        '<tr><td><b class="name">NAME</b><span>Posts: 4<br>Joined: 3 Jan 2019</span></td><td>'
        '<div>Posted: Mar 1, 2026 10:05 am</div><div class="postbody">TEXT</div></td></tr>',
    ),
    "no names in the markup, but a count": (
        "<h2>3 comments</h2><table>ITEMS</table>",
        "<tr><td><b>NAME</b><br>01.03.2026 10:05</td><td>TEXT</td></tr>",
    ),
    "a number before the name": (
        '<div id="comments"><dl>ITEMS</dl></div>',
        "<dt>NUM. NAME 2026年3月1日 10:05</dt><dd>TEXT</dd>",
    ),
    "a wordy button": (
        "<h3>Commentaires</h3>ITEMS",
        '<div><p>TEXT</p><p class="pied">Écrit par : NAME | 1 mars 2026 à 10h05</p>'
        '<a href="#">Répondre à ce commentaire</a></div>',
    ),
    "the post's author": (
        '<ol class="commentlist">ITEMS</ol>',
        '<li class="comment bypostauthor comment-author-7" id="comment-NUM"><b class="fn">NAME</b>'
        '<time datetime="2026-03-01T10:05">today</time><p>TEXT</p></li>',
    ),
}


def thread(said=SAID, template="drupal", start=11):
    section, item = TEMPLATES[template]
    items = (
        item.replace("NUM", str(number)).replace("NAME", name).replace("TEXT", text)
        for number, (name, text) in enumerate(said, start)
    )
    return section.replace("ITEMS", "".join(items))


def found_in(markup):
    return comments_in_markup(Page(article_page(after=markup)))


@pytest.mark.parametrize("template", TEMPLATES)
def test_name_time_and_text_are_told_apart_in_any_template(template):
    comments = found_in(thread(template=template))
    assert [(comment.author, comment.text) for comment in comments] == SAID
    assert {comment.published for comment in comments} == {datetime(2026, 3, 1, 10, 5)}


@pytest.mark.parametrize("template", ["drupal", "description list", "byline below", "korean"])
def test_a_single_comment_is_found_by_its_markup(template):
    assert [(c.author, c.text) for c in found_in(thread(SAID[:1], template))] == SAID[:1]


@pytest.mark.parametrize("name", ['<a href="#c">Ada Quill</a>', '<span class="to">@ada</span>,'])
def test_the_name_that_a_reply_button_wrote_is_cut(name):
    assert found_in(thread([SAID[0], ("Bo", f"{name} Agreed")]))[1].text == "Agreed"


@pytest.mark.parametrize(
    "quote",
    [
        "<blockquote><div><cite>Ada Quill wrote:</cite>More cars</div></blockquote>",
        '<div class="quote"><div>Originally Posted by <b>Ada Quill</b></div><p>More cars</p></div>',
    ],
)
def test_the_name_that_a_quote_button_wrote_is_cut(quote):
    comments = found_in(thread([SAID[0], ("Bo", f"</p>{quote}<p>Agreed")]))
    assert (comments[1].author, comments[1].text) == ("Bo", "> More cars\n\nAgreed")


def test_a_forums_opening_post_is_its_article_and_no_comment():
    post = '<div class="MsgComment"><b class="user">{}</b><time>2026-03-01</time><p>{}</p></div>'
    said = [("Ines", " ".join(paragraphs("Fares"))), *SAID]
    forum = Page(page("<h1>Fares</h1>" + "".join(post.format(*one) for one in said)))
    assert [(c.author, c.text) for c in comments_in_markup(forum)] == SAID


@pytest.mark.parametrize("seed", range(8))
def test_any_tree_of_replies_is_read_as_it_was_written(seed):
    rng = random.Random(seed)
    parents = {n: rng.choice([None, *range(10, n)]) for n in range(10, rng.randint(12, 40))}
    texts = {n: rng.choice([*(text for _, text in SAID), "+1", "At 10:30?"]) for n in parents}

    def replies_to(parent):
        return "".join(
            f'<li id="m{n}"><a class="user">R{n}</a><time>2026-03-01</time><div><p>{texts[n]}</p>'
            f'</div><span class="like-count">{n}</span><ul>{replies_to(n)}</ul></li>'
            for n in parents
            if parents[n] == parent
        )

    comments = found_in(f'<ul class="discussion">{replies_to(None)}</ul>')
    assert {c.id: (c.parent, c.author, c.text, c.votes) for c in comments} == {
        f"m{n}": (parent and f"m{parent}", f"R{n}", texts[n], n) for n, parent in parents.items()
    }


@pytest.mark.parametrize(
    "markup",
    [
        thread().replace('id="comments"', 'class="recent-comments"'),
        '<ul class="comments">'
        + "".join(
            f'<li><b class="author">{name}</b><p>{text}</p>'
            f'<a href="/{name}#comment-1">1 March 2026</a></li>'
            for name, text in SAID
        )
        + "</ul>",
        '<section class="comment">'
        + '<article><h3><a href="/a">Why the ferry must stay</a></h3><b class="author">Ada</b>'
        "<time>2026-03-01</time><p>Our columnist makes the case.</p></article>" * 3 + "</section>",
        '<div class="live"><time>10:05</time><b class="author">Ada</b><p>It opens.</p></div>' * 3,
        '<div id="comments"><img class="avatar"><p>Please be civil.</p><a>Sign in</a></div>',
        '<li class="comment"><img class="avatar"><b class="name"></b><time></time>Show more</li>',
        '<ol id="comments"><li class="pingback" id="comment-12">1 March 2026<p>[…]</p></li></ol>',
        thread().replace('id="comments"', 'class="live-commentary"'),
        '<section class="comment">'
        + "".join(
            f'<div class="card"><a href="/{name}">Why {name} wants a ferry</a>'
            f'<b class="author">{name}</b><time>2026-03-01</time><p>{text}</p></div>'
            for name, text in SAID
        )
        + "</section>",
    ],
    ids=[
        "latest",
        "of other articles",
        "opinion teasers",
        "live blog",
        "form",
        "blank",
        "pingback",
        "live commentary",
        "teasers without headings",
    ],
)
def test_what_only_looks_like_comments_is_left(markup):
    assert found_in(markup) == []


@pytest.mark.parametrize(
    ("heading", "complete", "is_noted"),
    [("3 Comments", True, False), ("Comments (40)", False, True), ("Comments", False, False)],
)
def test_a_thread_is_whole_only_by_the_pages_own_count(read, heading, complete, is_noted):
    result = read(f"<h2>{heading}</h2>{thread()}")
    [found] = result.threads
    assert ([c.id for c in found.comments], found.complete) == (["11", "12", "13"], complete)
    assert bool(result.notes) is is_noted


@pytest.mark.parametrize("status", [200, 404])
def test_further_pages_are_followed_but_not_other_articles(site, read, status):
    site["/ferry?page=2"] = Answer(page(thread(SAID[1:], start=12)), status=status)
    pager = '<nav class="pager"><a href="?page=2">2</a><a href="/pier?page=2">Next</a></nav>'
    first = thread(SAID[:1]).replace("</section>", f"{pager}</section>")
    [found] = read(f"<h2>3 Comments</h2>{first}").threads
    assert (len(found.comments), found.complete) == ((3, True) if status == 200 else (1, False))
    assert site.asked("/pier") == []


@pytest.mark.parametrize(
    ("markup", "head"),
    [
        ('<div class="fb-comments"></div>', ""),
        ("<h2>12 Kommentare</h2>", ""),
        ("<h2>12 Comments</h2>", wordpress_head(7)),
        (thread().replace("</section>", '<a class="load-more">More</a></section>'), ""),
    ],
)
def test_signs_of_comments_that_were_not_read_are_noted_with_what_to_do(site, read, markup, head):
    site["/wp-json/wp/v2/comments"] = lambda request: wordpress_collection(request, [])
    [note] = read(markup, head=head).notes
    assert "CSS selectors" in note


@pytest.mark.parametrize(
    "markup", ["", '<div id="comments"><form><textarea></textarea></form></div>']
)
def test_a_page_without_comments_gets_no_note(read, markup):
    assert read(markup).notes == []


def test_a_cached_page_adds_nothing_to_an_api_that_has_no_comments(site, read):
    site["/wp-json/wp/v2/comments"] = lambda request: wordpress_collection(request, [])
    assert [t.comments for t in read(thread(), head=wordpress_head(7)).threads] == [()]


@pytest.mark.parametrize(
    ("language", "printed", "published"),
    [
        ("fr", "03/04/2026", "2026-04-03"),
        ("en-US", "03/04/2026", "2026-03-04"),
        ("en", "03/04/2026", "None"),
        ("hr", "3. listopad 2026.", "2026-10-03"),
        ("pl", "3 listopada 2026", "2026-11-03"),
        ("hu", "2026. március 4. 10:05", "2026-03-04 10:05:00"),
        ("ko", "2026.03.04. 오후 2:05", "2026-03-04 14:05:00"),
        ("vi", "4 Tháng 3, 2026", "2026-03-04"),
        ("en", "2 days ago", "None"),
    ],
)
def test_a_time_is_read_in_the_pages_language_and_never_guessed(language, printed, published):
    said = f'<div class="comment"><b class="user">Ada</b><i>{printed}</i><p>Too dear.</p></div>'
    [comment] = comments_in_markup(Page(f'<html lang="{language}"><body>{said}</body></html>'))
    assert (comment.text, str(comment.published)) == ("Too dear.", published)
