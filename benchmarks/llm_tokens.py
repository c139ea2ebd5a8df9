"""The tokens that a close reading sends, against those of the thread's own article and comments.

The prompts are the product's. The answers are as long as real ones, and say nothing.
"""

import json
from typing import Any

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.common import argument_parser, print_table, read_rows
from models_core.alignment.thread import Comment, Thread
from models_core.llm import prompts, reading
from models_core.text.tokens import sentences

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SENTENCE = "The council should have asked those who use the ferry before it ended the service"


def measure(thread: Thread, tokenizer: Any) -> tuple[int, int, int, int]:
    """The thread's own tokens, those sent, those received, and the requests."""
    sent, received = [], []

    def count(text: str) -> int:
        return len(tokenizer.encode(text).ids)

    def ask(prompt: prompts.Prompt) -> prompts.Reply:
        answer = json.dumps(_answer(prompt))
        schema = json.dumps(prompt.response_format)  # Hosted servers charge for it.
        sent.append(count(schema) + sum(count(each["content"]) for each in prompt.messages))
        received.append(count(answer))
        return prompts.Reply(answer, False, 0, 0)

    claim = reading.find_claim(thread, ask)
    points = reading.find_points(thread, claim, ask)
    judgements: dict[int, reading.Judgement] = {}
    for batch in reading.batches(thread, range(len(thread.comments))):
        judgements |= reading.judge(thread, claim, points, batch, ask)
    reading.choose_quotations(thread, points, reading.members_of(thread, judgements), ask)
    own = count(" ".join(thread.sentences)) + sum(count(each.text) for each in thread.comments)
    return own, sum(sent), sum(received), len(sent)


def _answer(prompt: prompts.Prompt) -> dict[str, Any]:
    if prompt.answer is prompts.Rows:
        row = {"label": "N", "sentences": [1], "stance": "0", "kinds": [], "cue": ""}
        last = prompt.data.count("\n") - 1
        rows = [{"id": n, "point": n % (prompts.MOST_POINTS + 1), **row} for n in range(1, last)]
        return {"comments": [*rows, {"id": last, "point": 0, **row, "label": "X"}]}
    if prompt.answer is prompts.Points:
        return {"points": [f"{_SENTENCE} {n}." for n in range(prompts.MOST_POINTS)]}
    return {"claim": _SENTENCE} if prompt.answer is prompts.Claim else {"choices": []}


def _thread(article: dict[str, Any], comments: list[dict[str, Any]]) -> Thread:
    position = {comment["id"]: at for at, comment in enumerate(comments)}
    found = [Comment(each["text"], position.get(each.get("parent"))) for each in comments]
    return Thread(article.get("title") or "", sentences(article["text"]), found)


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    articles = read_rows(data / "threads" / "newspapers" / "articles.jsonl.xz")
    threads = {a["id"]: _thread(a, a["comments"]) for a in articles if len(a["comments"]) >= 400}
    # No thread has 400 short comments, or 1,000 of any length, so several are joined.
    short = [a for a in articles if a["id"] in ("yahoo-a5", "yahoo-a3", "yahoo-a9")]
    brief = [comment for article in short for comment in article["comments"]]
    threads["short comments, joined"] = _thread(short[-1], brief[:400])
    long = [a for a in articles if len(a["comments"]) >= 400]
    joined = [comment for article in reversed(long) for comment in article["comments"]]
    threads["the long ones, joined"] = _thread(long[0], joined[:1000])
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
    rows = []
    for name, thread in threads.items():
        own, sent, received, requests = measure(thread, tokenizer)
        rows.append((name, len(thread.comments), own, sent, sent / own, received, requests))
    print_table(["Thread", "Comments", "Own", "Sent", "Times", "Received", "Requests"], rows)


if __name__ == "__main__":
    main()
