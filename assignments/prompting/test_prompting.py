"""The public checks. Run them with: python -m pytest"""

import copy
import json
import pytest
from autograder import assert_close

SENTIMENTS = ["positive", "negative", "neutral"]
SENTENCE = "The economy is showing signs of recovery after a long downturn."


def line(content, done=True, **more):
    """One line of an answer, in the shape that Ollama sends."""
    message = {"role": "assistant", "content": content, **more}
    return json.dumps({"model": "gemma3", "message": message, "done": done}, ensure_ascii=False)


def converse(module, messages, labels, model, bodies, options):
    """Run `classify` against a stand-in for Ollama that gives these answers in turn.

    This is a probe so that the requests are part of the answer, which is what feedback shows and hints are matched on.
    """
    requests = []

    def send(request):
        requests.append(copy.deepcopy(request))
        return bodies[min(len(requests), len(bodies)) - 1]

    label = module.classify(messages, labels, model, send, **options)
    return {"label": label, "requests": requests, "messages afterwards": messages}


@pytest.mark.public
@pytest.mark.points(1)
def test_sentiment_prompt(student):
    """The instruction for positive, negative or neutral."""
    expected = "Classify the text as positive, negative or neutral. Answer with one word."
    assert_close(student.system_prompt(SENTIMENTS), expected)


@pytest.mark.public
@pytest.mark.points(1)
def test_one_example(student):
    """One example makes a conversation of four messages."""
    expected = [
        {"role": "system", "content": "Classify."},
        {"role": "user", "content": "Sales fell."},
        {"role": "assistant", "content": "negative"},
        {"role": "user", "content": SENTENCE},
    ]
    assert_close(student.build_messages("Classify.", [("Sales fell.", "negative")], SENTENCE), expected)


@pytest.mark.public
@pytest.mark.points(1)
def test_streamed_answer(student):
    """An answer in three pieces is joined."""
    body = "\n".join([line("It is", False), line(" positive", False), line("")]) + "\n"
    assert_close(student.read_reply(body), "It is positive")


@pytest.mark.public
@pytest.mark.points(1)
def test_a_wordy_model(student):
    """The label is found in a whole sentence, and after some reasoning."""
    assert_close(student.parse_label("The text is classified as 'positive.'", SENTIMENTS), "positive")
    assert_close(student.parse_label("Recovery sounds positive, but overall: Neutral", SENTIMENTS), "neutral")


@pytest.mark.public
@pytest.mark.points(1)
def test_the_lectures_sentence(probe):
    """A sentence about recovery takes one request, and is positive."""
    messages = [{"role": "user", "content": SENTENCE}]
    outcome = probe(converse, messages, SENTIMENTS, "gemma3", [line("Positive\n")], {})
    request = {"model": "gemma3", "messages": messages, "stream": False, "options": {"temperature": 0}}
    assert_close(outcome, {"label": "positive", "requests": [request], "messages afterwards": messages})
