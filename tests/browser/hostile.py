"""Outlets, titles and comments that would do harm if they were ever taken for more than text."""

import json

from topicsite.demo.sample import sample_outlets

MARKUP = '"\'></script><img src=x data-injected onerror="window.injected=1">'
TEMPLATE = "{{ 7|add:42 }} {% now 'Y' %} %{x}"
OUTLETS = ['=1+1 <a href="/" data-injected>A</a> &amp;', "@B <b>'x'</b> %{y} {{ z }}"]
TITLE = f"=HYPERLINK(1) {MARKUP} {TEMPLATE}"
COMMENT = f"-2+3 {MARKUP} {TEMPLATE} {'wide' * 40}"
ARABIC_TITLE = "ارتفاع أسعار تذاكر العبّارة"
ARABIC = (
    "BBC قالت إن أسعار تذاكر العبّارة سترتفع في الربيع المقبل إلى الضعف. "
    "ويقول سكان الجزيرة إن الرحلة الليلية هي طريقهم الوحيد إلى المستشفى."
)


def write_articles(path):
    """They repeat sample articles, and so turn up in its topics, stories and comparisons."""
    rows = []
    for name, outlet in zip(OUTLETS, sample_outlets(held_back=False), strict=False):
        for article in outlet.articles:
            sentence = "Somebody painted <i data-injected>this</i> on the harbour wall last night."
            quoting = f"> {sentence}\n\n{COMMENT}"
            comments = [
                {"id": f"c{number}", "parent": f"c{number - 1}", "text": text}
                for number, text in enumerate(
                    [COMMENT, quoting, f"{quoting} Again.", f"{quoting} Yes."]
                )
            ]
            rows.append(
                {
                    "id": article.id,
                    "outlet": name,
                    "title": f"{TITLE} {article.title}",
                    "published": article.published.isoformat(),
                    "text": f"{article.text}\n\n{sentence}",
                    "comments": comments,
                }
            )
    reply = {"id": "c1", "text": f"> {ARABIC.split('. ')[1]}\n\nهذا صحيح، ولا يوجد بديل آخر."}
    rows.append(rows[0] | {"id": "ar", "title": ARABIC_TITLE, "text": ARABIC, "comments": [reply]})
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
