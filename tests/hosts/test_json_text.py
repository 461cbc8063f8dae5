import json

import pytest
from hypothesis import given, strategies as st

from workbench.hosts.settings.json_text import JsonText

TEXT = st.text('a/*"\\,:}] é\n', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(TEXT, VALUES, min_size=1, max_size=4)
INDENTS = st.sampled_from([None, 2, 4, "\t"])


@given(OBJECTS, VALUES, INDENTS, st.sampled_from(["\n", "\r\n"]))
def test_adding_then_deleting_restores_every_byte(original, value, indent, newline):
    text = json.dumps(original, indent=indent).replace("\n", newline)
    document = JsonText(text, comments=True)
    document.set(("new", "list", 0), value)
    assert json.loads(document.text) == original | {"new": {"list": [value]}}
    document.delete(("new", "list", 0))
    assert document.text == text


@given(OBJECTS, st.data(), st.sampled_from([" // c,}\n", "/* c,} */", '\n/*"\n*/ // c,}\r\n']))
def test_comments_survive_wherever_they_stand(original, data, comment):
    def spelt(*tokens):
        return "".join(token + data.draw(st.sampled_from(["", " ", comment])) for token in tokens)

    members = [spelt("", json.dumps(k), ":", json.dumps(v)) for k, v in original.items()]
    document = JsonText(spelt("", "{", ",".join(members), "}"), comments=True)
    comments = document.text.count(comment.strip())
    document.set(("new",), 1)
    assert document.value == original | {"new": 1}
    assert document.text.count(comment.strip()) == comments
    doomed = data.draw(st.sampled_from(list(original)))
    document.delete((doomed,))
    document.delete(("new",))
    assert document.value == {key: value for key, value in original.items() if key != doomed}


def test_trailing_commas_stay_where_the_host_allows_them():
    text = '{\n  "mcp": {\n    "a": [1,], // mine,\n  },\n}\n'
    document = JsonText(text, comments=True, commas=True)
    document.set(("mcp", "b"), 2)
    assert document.text == text.replace("mine,", 'mine,\n    "b": 2,')
    document.delete(("mcp", "b"))
    assert document.text == text


def test_of_two_equal_keys_the_one_that_counts_is_edited():
    document = JsonText('{"a": {"x": 1.10}, "a": {"y": 1e3}}')
    document.set(("a", "z"), 2)
    assert document.value == {"a": {"y": 1000, "z": 2}}
    assert document.text.startswith('{"a": {"x": 1.10}, "a": {"y": 1e3,')


@pytest.mark.parametrize("text", ['{"a": 1,}', '{"a": NaN}', "{} /* open", '{"a": "open}'])
def test_what_a_host_would_refuse_is_refused(text):
    with pytest.raises(ValueError, match=r"."):
        JsonText(text, comments=True)
