"""Scores `claims read` on model-written, model-labelled prose.

python -m benchmarks.prose [--mistakes] [CORPUS...]

A corpus is a run of documents. Each starts with `@@ PLANT`, and ends with its claims, one a line:
`=> CAUSE QUALITY STATE` (`-` for no state), or `=> not CAUSE QUALITY` for a denial. A proposal is
right when its cause, quality and stance are those of a label of its document.
"""

import argparse
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pandas as pd

from lotcause.ingestion.claims.prose.proposals import ProseReader
from lotcause.ingestion.claims.prose.words import is_chinese
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant_file import read_plant

CORPORA = Path(__file__).with_name("prose_corpus")


@cache
def reader_for(plant):
    return ProseReader(BatchTable(read_plant(CORPORA / f"{plant}.toml"), pd.DataFrame()))


def documents(corpus):
    """Each document's plant and text, and the state of each of its (cause, quality, stance)."""
    _, *parts = re.split(r"(?m)^@@ (\w+)\n", (CORPORA / f"{corpus}.txt").read_text("utf-8"))
    for plant, body in zip(parts[::2], parts[1::2], strict=True):
        text, *lines = re.split(r"(?m)^=> ", body)
        labels = {}
        for words in map(str.split, lines):
            if words[0] == "not":
                labels[words[1], words[2], "refutes"] = None
            else:
                labels[words[0], words[1], "supports"] = None if words[2] == "-" else words[2]
        yield plant, text, labels


def score(corpus, *, show_mistakes=False):
    """Counts for all documents, and for those of each language."""
    counts = {"all": Counter(), "English": Counter(), "Chinese": Counter()}
    for plant, text, labels in documents(corpus):
        claims = reader_for(plant).propose(text, corpus)
        proposed = {(claim.cause, claim.quality, claim.stance): claim.state for claim in claims}
        right = proposed.keys() & labels.keys()
        blamed = [key for key in right if key[2] == "supports"]
        other_state = [key for key in blamed if proposed[key] != labels[key]]
        for part in ("all", "Chinese" if is_chinese(text) else "English"):
            counts[part].update(
                documents=1,
                labels=len(labels),
                proposed=len(proposed),
                right=len(right),
                blamed=len(blamed),
                same_state=len(blamed) - len(other_state),
            )
        if show_mistakes and (proposed.keys() != labels.keys() or other_state):
            print(text.strip())
            print("  wrong:", sorted(proposed.keys() - right))
            print("  missed:", sorted(labels.keys() - right))
            print("  other state:", [(*key[:2], proposed[key]) for key in other_state], "\n")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="*", default=["development", "held_out"])
    parser.add_argument("--mistakes", action="store_true", help="print each misread document")
    arguments = parser.parse_args()
    scores = {name: score(name, show_mistakes=arguments.mistakes) for name in arguments.corpora}
    print("| corpus | language | documents | claims | precision | recall | right state |")
    print("|---|---|---|---|---|---|---|")
    for corpus, parts in scores.items():
        for language, n in parts.items():
            shares = (("right", "proposed"), ("right", "labels"), ("same_state", "blamed"))
            rates = " | ".join(f"{n[part] / max(n[whole], 1):.2f}" for part, whole in shares)
            print(f"| {corpus} | {language} | {n['documents']} | {n['labels']} | {rates} |")


if __name__ == "__main__":
    main()
