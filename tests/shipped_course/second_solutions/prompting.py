"""A client that retries by recursion and reads a reply backwards, without regular expressions."""

import json
from itertools import groupby
from string import ascii_letters

from prompting import ONE_WORD, REMINDER, STEP_BY_STEP, post


def system_prompt(labels, step_by_step=False):
    choices = " or ".join(", ".join(labels).rsplit(", ", 1))
    return f"Classify the text as {choices}. {(ONE_WORD, STEP_BY_STEP)[step_by_step]}"


def build_messages(system, examples, text):
    contents = [system, *(part for example in examples for part in example), text]
    roles = ["system", *["user", "assistant"] * len(examples), "user"]
    return [{"content": content, "role": roles[at]} for at, content in enumerate(contents)]


def read_reply(body):
    words, done = "", False
    while body := body.lstrip():
        piece, end = json.JSONDecoder().raw_decode(body)
        body = body[end:]
        if "error" in piece:
            raise RuntimeError(f"Ollama says: {piece['error']}")
        words += piece["message"]["content"]
        done |= piece.get("done") is True
    if not done:
        raise RuntimeError("The answer was cut off.")
    return words


def parse_label(reply, labels):
    words = ["".join(run).lower() for is_word, run in groupby(reply, ascii_letters.__contains__) if is_word]
    while words:
        word = words.pop()
        if word in labels and words[-1:] != ["not"]:
            return word
    return None


def classify(messages, labels, model, send=post, attempts=2):
    if attempts < 1:
        return None
    request = {"options": {"temperature": 0.0}, "stream": False, "messages": list(messages), "model": model}
    reply = read_reply(send(request))
    retry = [*messages, {"role": "assistant", "content": reply}, {"role": "user", "content": REMINDER}]
    return parse_label(reply, labels) or classify(retry, labels, model, send, attempts - 1)


question_1 = 10
question_2 = "(a)"
