def parse(reply: str) -> dict[str, object]:
    raise NotImplementedError


def extract(text: str) -> dict[str, object]:
    raise NotImplementedError
