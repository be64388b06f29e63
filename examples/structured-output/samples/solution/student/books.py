import json
import re
from typing import Any

import requests

INSTRUCTIONS = 'Give the book in the text as JSON, with the keys "title" and "year".'


def parse(reply: str) -> dict[str, Any]:
    fenced = re.search(r"```(?:json)?(.*?)```", reply, re.DOTALL)
    book = json.loads(fenced[1] if fenced else reply)
    if not (isinstance(book, dict) and isinstance(book.get("title"), str) and isinstance(book.get("year"), int)):
        raise ValueError("That is not a book.")
    return book


def chat(messages: list[dict[str, str]]) -> str:
    body = {"model": "qwen2.5:7b", "messages": messages, "temperature": 0}
    response = requests.post("http://localhost:11434/v1/chat/completions", json=body, timeout=120)
    response.raise_for_status()
    return str(response.json()["choices"][0]["message"]["content"])


def extract(text: str) -> dict[str, Any]:
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": text}]
    for _ in range(3):
        reply = chat(messages)
        try:
            return parse(reply)
        except ValueError as error:
            messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": f"{error} Try again."}]
    raise ValueError("The model gave three bad replies.")
