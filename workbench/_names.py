"""What a column holds, judged by its name."""

import re

# Words that may stand beside a coordinate's name without changing its meaning. "West" and "radians"
# would change it, so a column named with those is left for the user to settle.
_ANGLE = "(?:deg|degs|degrees?|dd|dec|decimal|wgs84|gps|geo|location|position|event|origin|epicent(?:er|re))"
_AXIS = "(?:gps)?(?:lat|latitude|lon|long|longitude)"
_LENGTH = "(?:coord|coordinate|pos|position|m|km|cm|mm)"
_SPELLINGS = {
    "longitude": f"{_ANGLE}*(?:lon|long|lng|longitude?|longitudine|längengrad|evlo)(?:{_ANGLE}|e|east)*",
    "latitude": f"{_ANGLE}*(?:lat|latitude?|latitudine|breitengrad|evla)(?:{_ANGLE}|n|north)*",
    "hemisphere": f"ns|ew|{_AXIS}(?:ns|ew|h|hemi?|hemisphere|dir|direction|ref)",
    "arc_minutes": f"{_AXIS}min(?:utes?)?",
    "x": f"(?:pos|position)?x{_LENGTH}*",
    "y": f"(?:pos|position)?y{_LENGTH}*",
    "z": f"(?:pos|position)?z{_LENGTH}*",
    "depth": "(?:depth|dep|evdp)(?:in)?(?:km)?",
    "mag": "mag|magnitude|magsize|mw",
    "time": "(?:origin|event)?(?:time|datetime|timestamp)(?:utc)?",
    "date": "(?:origin|event)?date(?:utc)?",
    "year": "year|yr|yyyy",
    "month": "month|mon|mo",
    "day": "day|da|dy",
    "hour": "hour|hr",
    "minute": "minute|min|mn",
    "second": "seconds?|sec",
    "id": "id|index|row",
}
_MEANING = re.compile("|".join(f"(?P<{role}>{spelling})" for role, spelling in _SPELLINGS.items()))
_REPEAT_MARK_OR_PUNCTUATION = re.compile(r"\.\d+$|[\W_º]")


def role(name: object) -> str | None:
    """The standard name of which `name` is a spelling: "latitude" for "Lat (°N)"."""
    match = _MEANING.fullmatch(_REPEAT_MARK_OR_PUNCTUATION.sub("", str(name)).casefold())
    return match.lastgroup if match else None
