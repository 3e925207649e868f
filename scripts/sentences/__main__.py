"""Make the data set `sentences`, and print its members' times for the catalog.

Run it from the repository's root, in an environment of its own. It downloads 1.6 GB of models.

    pip install pandas torch transformers sentencepiece vaderSentiment==3.3.2
    pip download --no-deps --no-binary vaderSentiment vaderSentiment==3.3.2 --dest build
    python -m scripts.sentences build/vaderSentiment-3.3.2.tar.gz

Each model's answers are kept beside that package, so a run that was stopped goes on with the next model.

`choosing.py` picks the sentences. The word list and the model-made review in `left_out.toml` remove negative tweets
most often, and were both fixed before any member was run. VADER scores 15% of the sentences as exactly neutral, which
counts as negative.
"""

import argparse
import json
import time
from pathlib import Path
from typing import TypedDict

import torch

from scripts.sentences.choosing import choose, read_ratings
from scripts.sentences.models import MEMBERS, Model

OUTPUT = Path(__file__).parents[2] / "dessandbox" / "data" / "bundled" / "sentences.csv.gz"
BATCH = 32


class Answers(TypedDict):
    scores: dict[str, float]
    milliseconds: float  # of processor time, for one sentence


def ask(model: Model, sentences: list[str]) -> Answers:
    """Ask a loaded model about every sentence, in batches of similar length, which need little padding."""
    by_length = sorted(sentences, key=len)
    scores = []
    start = time.process_time()
    for first in range(0, len(by_length), BATCH):
        scores += model(by_length[first : first + BATCH])
    seconds = time.process_time() - start
    return {"scores": dict(zip(by_length, scores, strict=True)), "milliseconds": 1000 * seconds / len(sentences)}


def cached_answers(member: str, sentences: list[str], folder: Path) -> Answers:
    path = folder / f"{member}.json"
    if path.exists():
        kept: Answers = json.loads(path.read_text("utf-8"))
        if kept["scores"].keys() >= set(sentences):
            return kept
    answers = ask(MEMBERS[member](), sentences)
    path.write_text(json.dumps(answers), "utf-8")
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", type=Path, help="the source package of vaderSentiment 3.3.2")
    package = parser.parse_args().package
    torch.set_num_threads(1)

    chosen = choose(read_ratings(package))
    table = chosen[["sentence", "source"]].copy()
    for member in MEMBERS:
        answers = cached_answers(member, table["sentence"].tolist(), package.parent)
        table[member] = table["sentence"].map(answers["scores"]).round(5)
        print(f'"{member}" = {answers["milliseconds"]:.3g}', flush=True)
    table["class"] = chosen["class"]
    table.to_csv(OUTPUT, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0})


if __name__ == "__main__":
    main()
