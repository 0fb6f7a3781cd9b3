"""Keeps a notice within the bytes that its channel takes."""

TEXT_BYTES = 3500  # ntfy takes 4,096


def fitted(parts: list[str], room: int) -> list[str]:
    """Cuts only the longest parts, until all take at most `room` bytes."""
    sizes = sorted(len(part.encode(errors="replace")) for part in parts)
    limit = max((room - sum(sizes[:whole])) // (len(sizes) - whole) for whole in range(len(sizes)))
    return [cut(part, limit) for part in parts]


def cut(text: str, limit: int) -> str:
    """At most `limit` bytes. The middle goes, since a question often ends with its point."""
    data, mark = text.encode(errors="replace"), " [… cut …] "
    if len(data) <= limit:
        return data.decode()
    kept = (limit - len(mark.encode())) // 2
    return data[:kept].decode(errors="ignore") + mark + data[-kept:].decode(errors="ignore")
