import json

from topicsite.dashboard.common import charts
from topicsite.dashboard.templatetags.components import chart


def test_labels_are_escaped_but_templates_and_links_are_not():
    trace = {"x": ["<b>A</b> & B\nC"], "hovertemplate": "<b>%{x}</b>", "links": ["/?a=1&b=2"]}
    figure = charts.figure([trace], xaxis={"ticktext": ["<i>"]})
    assert figure["data"] == [trace | {"x": ["&lt;b&gt;A&lt;/b&gt; &amp; B<br>C"]}]
    assert figure["layout"]["xaxis"] == {"ticktext": ["&lt;i&gt;"]}


def test_a_missing_number_is_a_gap_that_a_browser_can_parse():
    figure = charts.figure([{"y": [1.0, float("nan")]}])
    assert json.loads(json.dumps(figure, allow_nan=False))["data"] == [{"y": [1.0, None]}]


def test_a_description_cannot_leave_its_attribute():
    assert "<img" not in chart(charts.figure([]), '"><img src=x>')
