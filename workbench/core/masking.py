"""Masking secrets in text that is about to be stored.

Each pattern takes linear time, and is compiled only for a text that holds one of its signs,
because hooks start a process for every tool call.
"""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

MASK = "[masked]"
MIN_KNOWN_LENGTH = 6
"""A shorter value would be found all over ordinary text."""
MAX_VALUES_OF_COMMAND = 50

Span = tuple[int, int]

_TOKEN_FORMATS = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}",
    "glpat- gldt- glrt- glptt- glcbt-": r"[\w.-]{20,}",
    "sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"(?=[\w-]{0,60}[\dA-Z])[\w-]{20,}",
    "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-": r"[\w-]{10,}",
    "hooks.slack.com/services/ discord.com/api/webhooks/": r"[\w/-]{20,}",
    "AKIA ASIA": r"[A-Z\d]{16}\b",
    "AIza ya29. GOCSPX- pypi-Ag AGE-SECRET-KEY- hvs. ATATT": r"[\w=-]{24,}",
    "npm_ hf_ gsk_ xai- r8_ pplx- dop_v1_ shpat_ shpss_ lin_api_ ntn_ sbp_": r"[A-Za-z\d]{30,}",
    "dckr_pat_ sntrys_ sntryu_ glsa_ tskey- rubygems_ PMAK-": r"[\w=-]{24,}",
    "sb_secret_ nvapi- dp.pt. dp.st. figd_ lsv2_ pcsk_ sq0atp- sq0csp- ops_eyJ": r"[\w=-]{24,}",
    "SG.": r"[\w-]{16,}+\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
}
"""How each well-known kind of token starts, and what follows."""
# Test runners shorten a long value in its middle, which leaves most of a token.
_SHORTENED = r"[\w-]{0,40}+\.\.\.[\w-]{8,}"
# The start of a word, also after an escaped line end, a URL's escape or a colour code.
_BEFORE_TOKEN = r"(?:(?<![\w-])|(?<=\\[nt]|\[m)|(?<=%\w\w|[\[;]\dm)|(?<=[\[;]\d\dm))"

_SECRET_PLACES = {
    "://": r"://(?:[^\s/:\"'[]*+:|(?=\w{20,}+@))([^\s/\"']+|(?!\d*+/)[^\s\"'@]{1,200}+)@",
    ":aa": r"\d{8}:(AA[\w-]{30,})",
    "@tcp(": r":([^\s:\"']{1,200})@tcp\(",
    "private key": r"(?s)BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----((?:(?!-----).){1,16000})",
    "bearer ": r"(?i)\bbearer (?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})([\w.~+/=-]{8,})",
    "authorization": r"(?i)authorization\\?[\"']?[:=] ?\\?[\"']?(?:[a-z]{3,9} )?([\w.~+/=-]{8,})",
    "cookie: ": r"(?i)cookie: ([\w.-]++=[^\n\"']+)",
    "curl ": r" (?:-u ?|--user[ =])[\"']?[\w.@+-]{0,200}+:([^\s\"']+)",
    "mysql": r"\bmysql[^\n|;&]{0,200}? -p[\"']?([^\s\"']+)",
    " -p ": r"\b(?:sshpass|login(?: [^\n|;&]{0,200}?)?) -p [\"']?([^\s\"'$]+)",
    "redis-cli": r"\bredis-cli[^\n|;&]{0,200}? -a [\"']?([^\s\"'$]+)",
}
"""By a sign in lower case, a pattern whose group is a secret."""

_SECRET_WORDS = ("token", "secret", "password", "passwd", "passphrase", "credential", "credentials")
_KEY_KINDS = ("api", "access", "secret", "private", "signing", "encryption", "master", "account")
_SECRET_IF_QUALIFIED = ("pass", "pwd", "pat", "auth")
_SECRET_IN_URL = ("key", "sig", "signature", "x-amz-signature", "x-goog-signature")
_ABOUT_A_SECRET = (
    *("file", "path", "dir", "url", "uri", "name", "id", "type", "sock", "helper", "store"),
    *("ttl", "limit", "length", "count", "timeout", "enabled", "required"),
)
_NAME_SIGNS = (*_SECRET_WORDS, "key", "sig", "pass", "pwd", "_pat", "auth")
_ASSIGNING = r": ?[\w.&\[\]]{1,40}(?: \| \w{1,40})? = |[:?+]=|=>|=(?!=)|:(?!:)"
_NAMING = rf"""(?<![\w-])([\w-]++)(?:\\?["']?\]?[ \t]*+({_ASSIGNING})[ \t]*+| ++(?!-))"""
_QUOTED = (
    r"[|>][+-]?\r?\n(?P<indent>[ \t]++)(.*+(?>(?:\n(?P=indent).*+)*))|"  # a block of YAML
    r"""\\"([^"\n]*?)\\"|`([^`\n]++)|"""
    r"""[bfr$]?(?:(?:"{3}|")((?>(?:[^"\\\n]|\\.)+))|(?:'{3}|')([^'\n]++))"""
)
# Not a variable, a placeholder, a call or a constant, as they stand in quoted source lines.
_BARE = r"(?![$<{(]|[\w.]{1,99}+[(\[]|(?:None|null|nil|str|string|[Tt]rue|[Ff]alse)\b)"
# In prose, markup and lists of pairs no sign says "is given", so the value must look like a secret.
_LOOSE_NAME = r"(?i:(?:token|secret|password|passwd|pwd|(?<![a-z])key|apikey)s?)"
_LOOSE_GAP = (
    r"""(?>(?:[ \t"'`*:=,>(]|\x1b\[[\d;]{0,20}m|\b(?:is|SecretStr)\b|\s{0,40}value\b){1,20})"""
)
_NOT_CODE = r"(?![\w./-]{0,200}\.\w{1,4}\b|[a-zA-Z]{1,40}\d{1,3}[a-zA-Z]{3,40}(?![\w+/!@#%-]))"
_RANDOM = r"(?=[a-zA-Z+/-]{0,40}\d)(?=\d{0,40}[a-zA-Z])[a-zA-Z\d+/!@#%-]{8}[\w+/!@#%=-]*"


def masked(text: str, command: str = "") -> str:
    """The text without its secrets, and without those given to the `command` that printed it."""
    given = [command[start:end] for start, end in _spans(command)][:MAX_VALUES_OF_COMMAND]
    return masked_of(text, [*given, *secrets_in_environment()])


def secrets_in_environment() -> list[str]:
    values = (value for name, value in os.environ.items() if _is_secret_name(name))
    return [value for value in values if not (os.path.isabs(value) and os.path.exists(value))]


def masked_of(text: str, known: list[str]) -> str:
    """The text without the `known` values, and without what shows itself to be a secret."""
    spans = [*_spans(text), *(span for value in known for span in _occurrences(value, text))]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _spans(text: str) -> Iterator[Span]:
    for starts, rest in _TOKEN_FORMATS.items():
        if present := [re.escape(start) for start in starts.split() if start in text]:
            pattern = f"{_BEFORE_TOKEN}(?:{'|'.join(present)})(?:{_SHORTENED}|{rest})"
            yield from (found.span() for found in re.finditer(pattern, text))
    lowered = text.lower()
    for sign, pattern in _SECRET_PLACES.items():
        if sign in lowered:
            yield from (found.span(1) for found in re.finditer(pattern, text))
    is_named = any(sign in lowered for sign in _NAME_SIGNS)
    if is_named and any(sign in text for sign in ("=", ":", "--")):
        yield from _named_values(text)
    if is_named and any(digit in text for digit in "0123456789"):
        loose = re.finditer(f"{_LOOSE_NAME}{_LOOSE_GAP}{_NOT_CODE}({_RANDOM})", text)
        yield from (found.span(1) for found in loose)


def _named_values(text: str) -> Iterator[Span]:
    """The values of variables, fields, URL parameters and flags that are named like secrets."""
    done = 0
    for naming in re.finditer(_NAMING, text):
        name, start = naming[1], naming.start()
        is_given = naming[2] or name.startswith("--")
        in_url = text[start - 1 : start] in ("?", "&")
        if start < done or not is_given:
            continue
        is_secret_here = naming[0] == "PASS=" or (in_url and name.lower() in _SECRET_IN_URL)
        if not (is_secret_here or _is_secret_name(name[-100:])):
            continue
        bare = r"([^\s\"'&]++)" if in_url else r"([^\s\"']++)"
        value = re.compile(f"{_QUOTED}|{_BARE}{bare}").match(text, naming.end())
        if value and value.lastindex:
            done = value.end()
            yield value.span(value.lastindex)


@lru_cache(maxsize=1024)
def _is_secret_name(name: str) -> bool:
    if not any(sign in name.lower() for sign in _NAME_SIGNS):
        return False
    parted = "".join(f"_{c}" if c.isupper() else c for c in name) if not name.isupper() else name
    words = parted.lower().replace("-", " ").replace("_", " ").rstrip("0123456789 ").split()
    joined = "".join(words)
    if joined.endswith((*_SECRET_WORDS, *(f"{kind}key" for kind in _KEY_KINDS), "keybase")):
        return True
    if len(words) < 2 or words[-1] in _ABOUT_A_SECRET:
        return False
    is_variable = name.isupper() and any(word in (*_SECRET_WORDS, "key") for word in words)
    return is_variable or (words[-1] in _SECRET_IF_QUALIFIED and words[0] not in ("test", "should"))


def _occurrences(value: str, text: str) -> Iterator[Span]:
    if len(value) < MIN_KNOWN_LENGTH or value not in text:
        return
    # A password that is a plain word, such as "postgres", also stands in paths and names.
    is_word = value.isalpha() and len(value) < 16
    pattern = rf"(?<![\w/]){value}(?![\w/]|\.\w)" if is_word else re.escape(value)
    yield from (found.span() for found in re.finditer(pattern, text))
