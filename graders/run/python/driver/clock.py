"""Sets the clock back while a module loads, to expose code that reads the time only once, at import."""

import datetime
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def clock_behind(seconds: float) -> Iterator[None]:
    real_datetime, real_time = datetime.datetime, time.time

    def now() -> float:
        return real_time() - seconds

    class DatetimeMeta(type):
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real_datetime)

    class ShiftedDatetime(datetime.datetime, metaclass=DatetimeMeta):
        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return real_datetime.fromtimestamp(now(), tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.timezone.utc).replace(tzinfo=None)

    if seconds:
        vars(datetime)["datetime"], vars(time)["time"] = ShiftedDatetime, now
    try:
        yield
    finally:
        seconds = 0
        vars(datetime)["datetime"], vars(time)["time"] = real_datetime, real_time
