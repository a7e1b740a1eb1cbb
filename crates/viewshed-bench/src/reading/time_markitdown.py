"""Prints, for each path given, markitdown's CPU seconds on it, or null if it cannot read it."""

import json
import sys
import time

from markitdown import MarkItDown, MarkItDownException

# A shorter run is made again, in case it paid for a late import.
LONG_SECONDS = 2.0


def seconds(reader: MarkItDown, path: str) -> float | None:
    start = time.process_time()
    try:
        text = reader.convert_local(path).markdown
    except MarkItDownException:
        return None
    return time.process_time() - start if text.strip() else None


def main() -> None:
    reader = MarkItDown()
    times = []
    for path in sys.argv[1:]:
        took = seconds(reader, path)
        if took is not None and took < LONG_SECONDS:
            took = min(took, seconds(reader, path) or took)
        times.append(took)
    print(json.dumps(times))


main()
