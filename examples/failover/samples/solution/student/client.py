import time

import requests

PRIMARY, BACKUP = "http://localhost:11434", "http://localhost:11435"
TIMEOUT_SECONDS = 2


def ask_server(server: str, question: str) -> str:
    body = {"model": "qwen2.5:7b", "messages": [{"role": "user", "content": question}]}
    for wait in (0.5, 1, None):
        response = requests.post(f"{server}/v1/chat/completions", json=body, timeout=TIMEOUT_SECONDS)
        if response.status_code != 429 or wait is None:
            break
        time.sleep(wait)
    response.raise_for_status()
    return str(response.json()["choices"][0]["message"]["content"])


def ask(question: str) -> str:
    try:
        return ask_server(PRIMARY, question)
    except (requests.ConnectionError, requests.Timeout):
        return ask_server(BACKUP, question)
