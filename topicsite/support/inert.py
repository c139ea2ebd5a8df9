"""Makes others' text safe to put into Markdown, an e-mail or a chat message.

Escapes would not do: each chat has its own markup, and they and mail programs make links and
mentions out of plain text too. So whatever could act is replaced by a character that looks like it.
"""

import regex

_ALWAYS = str.maketrans("<>[]{}*_`~|\\@#", "‹›⟦⟧❴❵∗ˍˋ∼¦∖﹫♯")
_IN_CONTEXT = {
    "․": regex.compile(r"(?<=[^\s.])\.(?=\p{L}[\p{L}\p{M}-]|\d+\.\d+\.\d)"),  # i❤.ws, 10.0.0.1
    "∶": regex.compile(r":(?=[^\s\d]|\d+:)"),  # https://, mailto:, :emoji:
    "﹠": regex.compile(r"&(?=\w+;)"),  # An entity could spell any of the others.
    "∕": regex.compile(r"(?<!\S)/(?=\w)"),  # A bot's command.
}
# Controls, and the marks that reorder the line around them. Joiners are part of some scripts.
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cf}--[\u200c\u200d\s]]", regex.V1)


def inert(text: object) -> str:
    """One line. It must not start a line, where even a dash or a number is markup."""
    line = " ".join(_UNSEEN.sub("", str(text)).split()).translate(_ALWAYS)
    for replacement, pattern in _IN_CONTEXT.items():
        line = pattern.sub(replacement, line)
    return line
