"""Times of day and lengths of time, as people write them. Both are kept as minutes."""

import re

DAY = 24 * 60
TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::\d\d)?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
DURATION = re.compile(
    r"(?:(\d+(?:\.\d+)?)\s*(?:h|hrs?|hours?|:))?\s*(?:(\d+)\s*(m|mins?|minutes?)?)?", re.IGNORECASE
)


def minutes_of_day(text: str) -> int | None:
    """`9:30`, `0930`, `9.30 pm` or `24:00`."""
    if not (parts := TIME_OF_DAY.fullmatch(text.strip().removesuffix(".0"))):
        return None
    hours, minutes = int(parts[1]), int(parts[2] or 0)
    if minutes > 59 or (parts[3] and not 1 <= hours <= 12):
        return None
    if parts[3]:
        hours = hours % 12 + 12 * (parts[3].lower() == "p")
    return 60 * hours + minutes if 60 * hours + minutes <= DAY else None


def minutes_long(text: str) -> int | None:
    """`6h`, `90m`, `1h30` or `2:15`. A bare number has no unit, and is refused."""
    parts = DURATION.fullmatch(text.strip())
    if not parts or not (parts[1] or parts[3]):
        return None
    return round(60 * float(parts[1] or 0)) + int(parts[2] or 0)


def clock(minutes: float) -> str:
    days, rest = divmod(round(minutes), DAY)
    return f"{rest // 60:02}:{rest % 60:02}" + (f"+{days}" if days else "")
