about: It uses OpenAI's SDK, in JSON mode.
edits:
  - file: books.py
    find: "import requests"
    put: "from openai import OpenAI"
  - file: books.py
    find: "    body = {\"model\": \"qwen2.5:7b\", \"messages\": messages, \"temperature\": 0}\n    response = requests.post(\"http://localhost:11434/v1/chat/completions\", json=body, timeout=120)\n    response.raise_for_status()\n    return str(response.json()[\"choices\"][0][\"message\"][\"content\"])\n"
    put: "    client = OpenAI(base_url=\"http://localhost:11434/v1\", api_key=\"ollama\")\n    options = {\"temperature\": 0, \"response_format\": {\"type\": \"json_object\"}}\n    return client.chat.completions.create(model=\"qwen2.5:7b\", messages=messages, **options).choices[0].message.content\n"
expect:
  score: 50
  bonus: 0
