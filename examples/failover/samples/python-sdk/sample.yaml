about: It leaves the retries to OpenAI's SDK.
edits:
  - file: client.py
    find: "import requests"
    put: "import openai"
  - file: client.py
    find: "    body = {\"model\": \"qwen2.5:7b\", \"messages\": [{\"role\": \"user\", \"content\": question}]}\n    for wait in (0.5, 1, None):\n        response = requests.post(f\"{server}/v1/chat/completions\", json=body, timeout=TIMEOUT_SECONDS)\n        if response.status_code != 429 or wait is None:\n            break\n        time.sleep(wait)\n    response.raise_for_status()\n    return str(response.json()[\"choices\"][0][\"message\"][\"content\"])\n"
    put: "    client = openai.OpenAI(base_url=f\"{server}/v1\", api_key=\"ollama\", timeout=TIMEOUT_SECONDS)\n    messages = [{\"role\": \"user\", \"content\": question}]\n    return client.chat.completions.create(model=\"qwen2.5:7b\", messages=messages).choices[0].message.content\n"
  - file: client.py
    find: "(requests.ConnectionError, requests.Timeout)"
    put: "openai.APIConnectionError"
expect:
  score: 50
  bonus: 0
