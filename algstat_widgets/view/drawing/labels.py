"""Abbreviations of users' labels that stay distinct."""

from functools import lru_cache


@lru_cache(maxsize=64)
def abbreviate_labels(labels: tuple[str, ...], max_length: int) -> tuple[str, ...]:
    """Shorten each label to `max_length` characters, so that different labels stay different.

    The ellipsis moves left until the abbreviations differ. If they never do, they are numbered.

    >>> abbreviate_labels(("gene_01", "gene_02", "age"), 5)
    ('gen…1', 'gen…2', 'age')
    """
    retained_length = max(max_length - 1, 1)
    for tail_length in range(retained_length + 1):
        abbreviations = tuple(
            label
            if len(label) <= max_length
            else f"{label[: retained_length - tail_length]}…{label[len(label) - tail_length :]}"
            for label in labels
        )
        if len(set(abbreviations)) == len(set(labels)):
            return abbreviations
    return tuple(
        f"{label[: max(retained_length - len(str(number)), 0)]}#{number}"
        for number, label in enumerate(labels, 1)
    )
