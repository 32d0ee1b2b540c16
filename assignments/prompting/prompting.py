"""A client that has a local language model classify texts, through Ollama's chat API."""

from __future__ import annotations

import json
import re
import urllib.error
import urllib.request
from collections.abc import Callable

OLLAMA = "http://localhost:11434"
ONE_WORD = "Answer with one word."
STEP_BY_STEP = "Reason step by step, then end with your answer."
REMINDER = "That is not one of the labels. Answer with one of them."


def post(request: dict, server: str = OLLAMA) -> str:
    """Send a request to Ollama and return the body of its answer, also if that reports an error. Given to you."""
    message = urllib.request.Request(f"{server}/api/chat", json.dumps(request).encode(), method="POST")
    message.add_header("Content-Type", "application/json")
    try:
        with urllib.request.urlopen(message, timeout=300) as response:
            return response.read().decode()
    except urllib.error.HTTPError as error:
        return error.read().decode()


def system_prompt(labels: list[str], step_by_step: bool = False) -> str:
    """Return the instruction for the model, for two or more labels.

    For the labels up, down and flat it is exactly "Classify the text as up, down or flat. Answer with one word."
    For two it is "... as up or down. ...". With `step_by_step`, STEP_BY_STEP takes the place of ONE_WORD.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def build_messages(system: str, examples: list[tuple[str, str]], text: str) -> list[dict]:
    """Return a conversation: a list of dicts with the keys "role" and "content".

    First comes `system`, with the role "system". Then each example (a text and its label), in order, as a "user"
    message and an "assistant" message. Last comes `text`, from the "user". There may be no examples.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def read_reply(body: str) -> str:
    """Return the model's words from the body of Ollama's answer, exactly as they are, spaces included.

    The body has one JSON object on each line: one line, or many if it was streamed. Lines end in "\\n", and some may be
    blank. Join each object's ["message"]["content"], and ignore its other keys, such as "thinking".
    Raise RuntimeError, with Ollama's text in its message, if any object has the key "error". Also raise RuntimeError if
    no object has "done" set to true, because the answer was then cut off.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def parse_label(reply: str, labels: list[str]) -> str | None:
    """Return the label that the reply settles on, or None if there is none.

    Each label is one word in lower case. A word of the reply is a run of the letters a to z, in upper or lower case, so
    "**Positive.**" holds "positive" but "positively" does not. A label straight after the word "not" does not count.
    Of the labels that count, take the last: a model that reasons aloud ends with its conclusion.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def classify(
    messages: list[dict], labels: list[str], model: str, send: Callable[[dict], str] = post, attempts: int = 2
) -> str | None:
    """Ask the model, and return its label, or None if it gives none in `attempts` requests.

    Call `send(request)`, which returns the body of Ollama's answer. The request is a dict with "model", "messages",
    "stream" (False) and "options" ({"temperature": 0}), and nothing else. A model remembers nothing, so after a reply
    without a label, send the whole conversation so far, plus that reply from the "assistant", plus REMINDER from the
    "user". Stop at the first label. Do not change the list `messages`, and let errors from `read_reply` through.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. A conversation has a system prompt, three examples and the text to classify. The first reply holds no
# label, so `classify` asks again. How many messages are in its second request?
# Answer with a whole number.
# YOUR CODE HERE
question_1 = ...

# Question 2. You put three labelled examples in a prompt, and the answers get better. What has changed?
#   (a) Only the text that the model continues.
#   (b) The weights of the model, for good.
#   (c) The weights of the model, until Ollama is restarted.
#   (d) The temperature, which examples bring down.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
