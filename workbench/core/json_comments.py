"""JSON with comments, as in tsconfig.json and Gemini CLI's settings."""

import re

import msgspec

_STRING = r'"(?>(?:[^"\\]|\\.)*)"?'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*(?s:.*?)(?:\*/|(?P<unclosed>\Z))")
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")


def blank_comments(text: str) -> str:
    """The text with spaces for its comments, so that everything else keeps its offset."""
    return _STRING_OR_COMMENT.sub(_blank, text)


def blank_trailing_commas(text: str) -> str:
    """The same for each comma before a closing bracket, in a text without comments."""
    return _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or " ", text)


def parse_commented_json(content: bytes) -> object:
    """Parse JSON with comments and trailing commas. Raises ValueError if it does not parse."""
    text = blank_comments(content.decode("utf-8-sig", errors="replace"))
    try:
        return msgspec.json.decode(blank_trailing_commas(text))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _blank(token: re.Match[str]) -> str:
    is_comment = token[0].startswith("/") and token["unclosed"] is None
    return re.sub(r"[^\r\n]", " ", token[0]) if is_comment else token[0]
