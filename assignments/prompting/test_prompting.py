"""The public checks. Run them with: python -m pytest"""

import copy
import json
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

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
@pytest.mark.points(0.5)
def test_sentiment_prompt(student):
    """The instruction for positive, negative or neutral."""
    expected = "Classify the text as positive, negative or neutral. Answer with one word."
    assert_close(student.system_prompt(SENTIMENTS), expected)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_labels_step_by_step(student):
    """The instruction for two labels, step by step."""
    assert_close(
        student.system_prompt(["up", "down"], True),
        "Classify the text as up or down. Reason step by step, then end with your answer.",
    )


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
@pytest.mark.points(0.5)
def test_streamed_answer(student):
    """An answer in three pieces is joined."""
    body = "\n".join([line("It is", False), line(" positive", False), line("")]) + "\n"
    assert_close(student.read_reply(body), "It is positive")


@pytest.mark.public
@pytest.mark.points(0.5)
def test_an_error_and_a_cut(student):
    """An error, or an answer that is cut off, raises RuntimeError."""
    assert_close(student.read_reply(line("Yes")), "Yes")
    with pytest.raises(RuntimeError):
        student.read_reply(json.dumps({"error": "no such model"}))
    with pytest.raises(RuntimeError):
        student.read_reply(line("It is", False))


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_wordy_model(student):
    """The label is found in a whole sentence, and after some reasoning."""
    assert_close(student.parse_label("The text is classified as 'positive.'", SENTIMENTS), "positive")
    assert_close(student.parse_label("Recovery sounds positive, but overall: Neutral", SENTIMENTS), "neutral")


@pytest.mark.public
@pytest.mark.points(0.5)
def test_not_negative(student):
    """A label straight after "not" does not count, and nor does part of a word."""
    assert_close(student.parse_label("Neutral, not negative. Positively so.", SENTIMENTS), "neutral")


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_lectures_sentence(probe):
    """A sentence about recovery takes one request, and is positive."""
    messages = [{"role": "user", "content": SENTENCE}]
    outcome = probe(converse, messages, SENTIMENTS, "gemma3", [line("Positive\n")], {})
    request = {"model": "gemma3", "messages": messages, "stream": False, "options": {"temperature": 0}}
    assert_close(outcome, {"label": "positive", "requests": [request], "messages afterwards": messages})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_second_attempt(probe):
    """A reply without a label gets a reminder, and the caller's messages stay as they were."""
    messages = [{"role": "user", "content": SENTENCE}]
    outcome = probe(converse, messages, SENTIMENTS, "gemma3", [line("Hmm."), line("Positive")], {})
    assert_close(outcome["label"], "positive")
    assert_close([len(request["messages"]) for request in outcome["requests"]], [1, 3])
    assert_close(outcome["messages afterwards"], messages)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)
