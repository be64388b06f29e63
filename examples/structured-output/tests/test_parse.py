import pytest
from books import parse

BOOK = '{"title": "Emma", "year": 1815}'


@pytest.mark.parametrize(
    "reply",
    [BOOK, f"```json\n{BOOK}\n```", f"Here it is:\n```\n{BOOK}\n```\nEnjoy!"],
    ids=["bare", "fenced", "with sentences"],
)
def test_accepts(reply):
    assert parse(reply) == {"title": "Emma", "year": 1815}


@pytest.mark.parametrize("reply", ["No idea.", '{"title": "Emma", "year": "long ago"}'], ids=["prose", "wrong type"])
def test_rejects(reply):
    parse(BOOK)  # A function that rejects everything earns nothing here.
    with pytest.raises(Exception):  # noqa: B017
        parse(reply)
