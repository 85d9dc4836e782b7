import sys

from tqdm import tqdm


def progress_bar(title: str, total: int, done: int = 0) -> tqdm:
    """Show the time left on standard error; seldom, where that is a log."""
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        smoothing=0,
        mininterval=0.2 if sys.stderr.isatty() else 15,
        bar_format="{desc}: {n}/{total} texts |{bar:20}| {elapsed}, {remaining} left{postfix}",
    )
