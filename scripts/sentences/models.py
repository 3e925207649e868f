"""The four members. Each gives, for a batch of sentences, its score for the class "positive", from 0 to 1."""

from collections.abc import Callable
from functools import partial

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

Model = Callable[[list[str]], list[float]]

QUESTION = "Is this sentence positive or negative?\n{}"


def vader() -> Model:
    """VADER's compound score runs from -1 to 1. It is 0 for a sentence without any word of its list."""
    analyzer = SentimentIntensityAnalyzer()
    return lambda sentences: [(analyzer.polarity_scores(text)["compound"] + 1) / 2 for text in sentences]


def classifier(name: str, revision: str) -> Model:
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModelForSequenceClassification.from_pretrained(name, revision=revision, dtype=torch.float32)
    positive = model.config.label2id["POSITIVE"]

    @torch.inference_mode()
    def ask(sentences: list[str]) -> list[float]:
        logits = model(**tokenizer(sentences, padding=True, return_tensors="pt")).logits
        return logits.softmax(dim=1)[:, positive].tolist()

    return ask


def language_model(name: str, revision: str) -> Model:
    """Ask the question, and weigh "positive" against "negative" as the answer's first token."""
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModelForSeq2SeqLM.from_pretrained(name, revision=revision, dtype=torch.float32)
    answers = [tokenizer(word).input_ids[0] for word in ("negative", "positive")]

    @torch.inference_mode()
    def ask(sentences: list[str]) -> list[float]:
        questions = tokenizer([QUESTION.format(text) for text in sentences], padding=True, return_tensors="pt")
        start = torch.full((len(sentences), 1), model.config.decoder_start_token_id)
        logits = model(**questions, decoder_input_ids=start).logits[:, 0, answers]
        return logits.softmax(dim=1)[:, 1].tolist()

    return ask


MEMBERS: dict[str, Callable[[], Model]] = {
    "VADER": vader,
    "DistilBERT": partial(
        classifier,
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "714eb0fa89d2f80546fda750413ed43d93601a13",
    ),
    "FLAN-T5 small": partial(language_model, "google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"),
    "FLAN-T5 base": partial(language_model, "google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"),
}
