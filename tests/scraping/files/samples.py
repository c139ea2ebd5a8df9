"""Small files for tests. All text here is fictional and model-written."""

from scraping.files.entries import Found, Options, Rejected
from scraping.files.reading import open_file

URL = "https://ledger.example/ferry"
COMMENTS = [
    ["article_url", "id", "parent", "author", "published", "text", "votes"],
    [URL, "1", "", "Zoë", "2026-03-01 09:30", 'She said "no", twice; café €5', "1200"],
    [URL, "2", "1", "Bo", "2026-03-25 18:05", "First line\nsecond line", "-3"],
]

WORDPRESS = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
  xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
  <link>https://www.ledger.example</link>
  <wp:wxr_version>1.2</wp:wxr_version>
  <wp:author>
    <wp:author_login>is</wp:author_login>
    <wp:author_display_name>Imogen Strake</wp:author_display_name>
  </wp:author>
  <item>
    <title>Ferry &amp;amp; bus</title>
    <link>https://ledger.example/ferry</link>
    <dc:creator>is</dc:creator>
    <content:encoded><![CDATA[[caption id="a"]<img src="f.jpg"> The boat[/caption]
The ferry stops [sic] on Sundays.

Fares <em>double</em>.]]></content:encoded>
    <wp:post_id>7</wp:post_id>
    <wp:post_date>2026-03-01 10:00:00</wp:post_date>
    <wp:post_date_gmt>2026-03-01 09:00:00</wp:post_date_gmt>
    <wp:status>publish</wp:status>
    <wp:post_type>post</wp:post_type>
    <wp:comment>
      <wp:comment_id>1</wp:comment_id>
      <wp:comment_author>Zoë</wp:comment_author>
      <wp:comment_author_email>zoe@mail.example</wp:comment_author_email>
      <wp:comment_date>2026-03-01 11:00:00</wp:comment_date>
      <wp:comment_date_gmt>0000-00-00 00:00:00</wp:comment_date_gmt>
      <wp:comment_content>
        <![CDATA[<blockquote>Fares double.</blockquote>Why?]]>
      </wp:comment_content>
      <wp:comment_approved>1</wp:comment_approved>
      <wp:comment_parent>0</wp:comment_parent>
    </wp:comment>
    <wp:comment>
      <wp:comment_id>2</wp:comment_id>
      <wp:comment_content>Diesel.</wp:comment_content>
      <wp:comment_approved>1</wp:comment_approved>
      <wp:comment_type>comment</wp:comment_type>
      <wp:comment_parent>1</wp:comment_parent>
    </wp:comment>
    <wp:comment>
      <wp:comment_id>3</wp:comment_id>
      <wp:comment_content>Held for moderation.</wp:comment_content>
      <wp:comment_approved>0</wp:comment_approved>
    </wp:comment>
    <wp:comment>
      <wp:comment_id>4</wp:comment_id>
      <wp:comment_content>Linked from elsewhere.</wp:comment_content>
      <wp:comment_approved>1</wp:comment_approved>
      <wp:comment_type>pingback</wp:comment_type>
    </wp:comment>
  </item>
  <item>
    <content:encoded>Not ready.</content:encoded>
    <wp:status>draft</wp:status>
    <wp:post_type>post</wp:post_type>
  </item>
  <item>
    <content:encoded>For members.</content:encoded>
    <wp:status>publish</wp:status>
    <wp:post_password>secret</wp:post_password>
    <wp:post_type>post</wp:post_type>
  </item>
</channel>
</rss>
"""

DISQUS = """<?xml version="1.0" encoding="utf-8"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<thread dsq:id="10"><link>https://ledger.example/ferry</link><title>Ferry</title></thread>
<thread dsq:id="11"><link>https://ledger.example/quiet</link><title>Quiet</title></thread>
<post dsq:id="1">
  <message><![CDATA[<p>Why &amp; when?</p>]]></message>
  <createdAt>2026-03-01T09:30:00Z</createdAt>
  <isDeleted>false</isDeleted><isSpam>false</isSpam>
  <author><name>Zoë</name><email>zoe@mail.example</email></author>
  <thread dsq:id="10"/>
</post>
<post dsq:id="2"><message>Diesel.</message><thread dsq:id="10"/><parent dsq:id="1"/></post>
<post dsq:id="3"><message>Buy pills</message><isSpam>true</isSpam><thread dsq:id="11"/></post>
<post dsq:id="4"><message>Lost.</message><thread dsq:id="99"/></post>
</disqus>
"""

OPML = """<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>Mine</title></head><body>
<outline text="Money">
  <outline text="The Ledger" xmlUrl="https://ledger.example/feed/"/>
</outline>
<outline text="Post" xmlurl="feed://post.example/rss"/>
<outline text="Local" xmlUrl="file:///feed.xml"/>
</body></opml>
"""


def written(folder, content, name="file"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(folder, content, **options):
    with open_file(written(folder, content), Options(**options)) as file:
        return list(file.entries())


def articles_in(entries):
    return [entry.article for entry in entries if isinstance(entry, Found)]


def comments_in(entries):
    threads = [thread for article in articles_in(entries) for thread in article.threads]
    return [comment for thread in threads for comment in thread.comments]


def rejections_in(entries):
    return {entry.place: entry.cause for entry in entries if isinstance(entry, Rejected)}
