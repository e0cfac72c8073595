"""Changes a profile of a short run, so that the compiler acts on all of it."""

import random

FACTOR = 5000


def magnified(profile: str, misleads: bool) -> str:
    """One that misleads has counts at random, and names targets that the call never had."""
    chance = random.Random(len(profile))
    lines = [line.split(" ") for line in profile.splitlines()]
    names = [words[2:] for words in lines if words[0] == "target"]

    def count(word: str) -> str:
        return str(chance.choice([0, 0, 1, 50, FACTOR, FACTOR**2]) if misleads else int(word) * FACTOR)

    for index, words in enumerate(lines):
        if words[0] == "method":
            words[1] = count(words[1])
        elif words[0] == "branch":
            words[3:] = map(count, words[3:])
        elif words[0] == "call":
            words[2] = str(int(words[2]) * FACTOR)
        elif words[0] == "target":
            words[1] = str(int(words[1]) * FACTOR)
            if misleads and chance.random() < 0.4:
                neighbours = [other[2:] for other in lines[max(index - 30, 0) : index + 30] if other[0] == "target"]
                words[2:] = chance.choice(chance.choice([neighbours, names]))
    return "".join(" ".join(words) + "\n" for words in lines)
