"""Print the share of abstracts that are split exactly right.

Each line of the file is a JSON object with `sentences`. They are joined by a space and split again.
"""

import argparse
import json
from pathlib import Path

from sentwise.text.splitting import split


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines with a list of `sentences` a line")
    parser.add_argument("--errors", action="store_true", help="show each missed or extra break")
    arguments = parser.parse_args()

    right = total = 0
    with arguments.file.open(encoding="utf-8") as lines:
        for line in filter(str.strip, lines):
            text, expected = "", set()
            for sentence in json.loads(line)["sentences"]:
                text += " " + sentence.strip()
                expected.add(len(text))
            found = {end for _, end in split(text)}
            right += found == expected
            total += 1
            if arguments.errors:
                for end in sorted(found ^ expected):
                    kind = "extra " if end in found else "missed"
                    print(f"{kind} {text[max(0, end - 40) : end]}|{text[end : end + 30]}")
    if not total:
        parser.error(f"{arguments.file} has no abstracts")
    print(f"{right} of {total} abstracts split exactly right: {right / total:.1%}")


if __name__ == "__main__":
    main()
