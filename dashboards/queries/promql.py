"""Small PromQL idioms. `key` is a comma-separated list of the labels that identify a row."""

from collections.abc import Iterable


def labelled(query: str, label: str, text: str) -> str:
    return f'label_replace({query}, "{label}", "{text}", "", "")'


def with_labels(query: str, labels: str, source: str, key: str) -> str:
    """Copies labels from an info metric, of which two versions can overlap after a restart of Prometheus."""
    one_each = f"topk by ({key}) (1, group by ({key}, {labels}) ({source}))"
    return f"({query}) * on ({key}) group_left ({labels}) {one_each}"


def first_of(*queries: str, key: str) -> str:
    return f" or on ({key}) ".join(f"({query})" for query in queries)


def numbered(query: str, label: str, values: Iterable[str]) -> str:
    """Turns series that are 1 into the position of their label among `values`, counted from 1."""
    positions = (labelled(f"vector({position})", label, value) for position, value in enumerate(values, start=1))
    return f"({query}) * on ({label}) group_left () ({' or '.join(positions)})"


def fraction_text(done: str, total: str, label: str, key: str) -> str:
    """A label that reads `84 / 127`, or `84 done` where there is no total."""
    done = f'count_values by ({key}) ("done", {done})'
    total = f'count_values by ({key}) ("total", {total})'
    return first_of(
        f'label_join({done} * on ({key}) group_left (total) {total}, "{label}", " / ", "done", "total")',
        f'label_replace({done}, "{label}", "$1 done", "done", "(.+)")',
        key=key,
    )


def age(timestamp: str) -> str:
    """Never negative, though a host's clock may be ahead of Prometheus's."""
    return f"clamp_min(round(time() - {timestamp}), 0)"


def share(part: str, whole: str) -> str:
    """Absent, rather than NaN, where the whole is 0."""
    return f"(({part}) or 0 * ({whole})) / (({whole}) > 0)"


def quantile(rank: float, buckets: str) -> str:
    """Absent, rather than NaN, where nothing was observed."""
    return f"histogram_quantile({rank}, {buckets}) >= 0"
