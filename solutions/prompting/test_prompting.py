import copy
import json

import pytest

from autograder import assert_close, read_choice, read_number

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


WORDS = ["growth", "recession", "stability", "hawkish", "dovish", "buy", "sell", "hold", "surplus", "deficit"]


def some_words(rng, number):
    return rng.permutation(WORDS)[:number].tolist()


@pytest.mark.points(1.5)
@pytest.mark.parametrize("step_by_step", [False, True])
def test_system_prompt(student, reference, rng, step_by_step):
    """Instructions for other labels."""
    for number in (2, 3, 5):
        labels = some_words(rng, number)
        assert_close(student.system_prompt(labels, step_by_step), reference.system_prompt(labels, step_by_step))


@pytest.mark.points(2)
@pytest.mark.parametrize("number", [0, 3], ids=["none", "several"])
def test_build_messages(student, reference, rng, number):
    """Conversations with no examples, or several."""
    system, text = (" ".join(some_words(rng, 3)) for _ in range(2))
    examples = [tuple(some_words(rng, 2)) for _ in range(number)]
    assert_close(student.build_messages(system, examples, text), reference.build_messages(system, examples, text))


@pytest.mark.points(1.5)
def test_read_reply(student, rng):
    """Whole and streamed answers, with thinking and blank lines, are read exactly."""
    first, second, thought = some_words(rng, 3)
    assert_close(student.read_reply(line(f' An "error" in\n{first} ')), f' An "error" in\n{first} ')
    pieces = [
        line("", False, thinking=thought),
        line(first[:2], False),
        "",
        line(f"{first[2:]} €", False),
        line(second),
    ]
    assert_close(student.read_reply("\n".join(pieces) + "\n"), f"{first} €{second}")


@pytest.mark.points(1.5)
@pytest.mark.parametrize("kind", ["refused", "midway", "cut off"])
def test_failed_answers(student, rng, kind):
    """An error, or an answer that is cut off, raises RuntimeError."""
    word, name = some_words(rng, 2)
    assert_close(student.read_reply(line(word)), word)
    error = json.dumps({"error": f"model '{name}' not found"})
    body = {"refused": error, "midway": f"{line(word, False)}\n{error}", "cut off": line(word, False)}[kind]
    with pytest.raises(RuntimeError, match=None if kind == "cut off" else name):
        student.read_reply(body)


@pytest.mark.points(2.5)
@pytest.mark.parametrize("kind", ["whole words", "last one", "not"])
def test_parse_label(student, reference, rng, kind):
    """Labels are whole words, the last one counts, and "not" rules one out."""
    a, b, c = labels = some_words(rng, 3)
    replies = {
        "whole words": [f"**{a.upper()}**", f"label:{b.title()}_1", f"{c}ly un{a}", "", f"{a}\n{b}s"],
        "last one": [f"{a}, {b} or {c}? I say {b}.", f"{c} {a} {c}", f"{b}? No: {a}."],
        "not": [f"{a}, not {b}.", f"Not '{c}'", f"not {a} but {b}", f"I cannot {c}", f"{b} or not"],
    }
    for reply in replies[kind]:
        assert_close(student.parse_label(reply, labels), reference.parse_label(reply, labels))


@pytest.mark.points(3)
@pytest.mark.parametrize(
    ("misses", "options"),
    [(2, {"attempts": 5}), (9, {}), (9, {"attempts": 3})],
    ids=["recovers", "default", "gives up"],
)
def test_classify(student, probe, reference, rng, misses, options):
    """A reply without a label is followed by a reminder, until the attempts run out."""
    model, text, *labels = some_words(rng, 5)
    bodies = [*(line(f"Hard to say ({number}).") for number in range(misses)), line(f"{labels[1].title()}!")]
    messages, body = [{"role": "user", "content": text}], bodies[-1]
    assert_close(student.classify(messages, labels, model, lambda request: body), labels[1])
    arguments = messages, labels, model, bodies, options
    assert_close(probe(converse, *arguments), converse(reference, *arguments))


@pytest.mark.points(1)
def test_classify_lets_errors_through(student, rng):
    """An error from Ollama is not taken for a reply."""
    (model,) = some_words(rng, 1)
    body = json.dumps({"error": f"model '{model}' not found"})
    with pytest.raises(RuntimeError, match=model):
        student.classify([], SENTIMENTS, model, lambda request: body)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
