"""The questions on the idea: their answers are right, any spelling counts, and a bundle gives nothing away."""

import json
import math
import re
import shutil
from collections import Counter

import numpy as np
import pytest

from autograder.kit.student.folder import SETTINGS_FILE
from tests.shipped import REPOSITORY, released_course

array = np.array


def two_units(m):
    first = {"weights": array([[2.0], [-3.0]]), "bias": array([-1.0]), "activation": "relu"}
    second = {"weights": array([[4.0]]), "bias": array([5.0]), "activation": "identity"}
    return m.forward(array([[1.0, 2.0]]), [first, second]).item()


def second_request(m):
    lengths = []

    def send(request):
        lengths.append(len(request["messages"]))
        return json.dumps({"message": {"content": "Hmm."}, "done": True})

    m.classify(m.build_messages("Classify.", [("text", "up")] * 3, "text"), ["up", "down"], "model", send)
    return lengths[1]


def last_reading(m):
    lengths = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(m, "logits", lambda ids, *_: lengths.append(len(ids)) or np.zeros((len(ids), 2)))
        m.generate([0] * 6, {"wpe.weight": np.zeros((8, 1))}, 1, 5, 0, None)
    return lengths[-1]


def head_divisor(m):
    ones = m.split_heads(np.ones((1, 144)), 4) / 6  # A head's row has length 1.
    first, second = m.head_weights(ones, np.concatenate([ones, 0 * ones], axis=1))[0, 0]
    return 1 / math.log(first / second)


def last_of_the_row(m):
    return m.layer_norm(m.torch.tensor([[1.0, 1, 1, 5]]))[0, 3].item()


def similarity_of_prices(m):
    return m.jaccard(m.shingles("prices rose fast in may", 2), m.shingles("prices rose slowly in may", 2))


def rise_of_perplexity(m):
    before, after = ({**m.bank_example(), "bias": np.log([p, 1 - p])} for p in np.exp([-2.0, -2.5]))
    return round(m.forgetting(before, after, (array([[0]]), array([0]))))


# Each assignment's first question, put to its own functions.
WORKED_OUT = {
    "next_word": lambda m: m.next_word_probabilities(m.count_continuations(list("abacababc"), 1), ("a",))["b"],
    "tokenization": lambda m: len(m.split_subwords("states", [("e", "s"), ("t", "e"), ("s", "t"), ("st", "a")])),
    "embeddings": lambda m: m.cosine_similarity(array([1, 2, 2]), array([0, 3, 4])),
    "neural_network": two_units,
    "cross_entropy": lambda m: m.cross_entropy(array([1, 0, 0]), array([0.25, 0.6, 0.15])),
    "temperature": lambda m: m.apply_temperature(array([0.8, 0.2]), 2)[0],
    "gradient_descent": lambda m: m.descend(m.lecture_gradient, array([7.0]), 0.2, 2)[-1, 0],
    "backpropagation": lambda m: m.tiny_network(x=3, y=10, w1=1, b1=1, w2=2)["d_w1"],
    "word2vec": lambda m: m.cbow_forward(array([0, 1]), array([[1, 0], [3, 2]]), np.eye(2))[0],
    "attention": lambda m: m.attention_weights(array([[2, 0, 0, 2]]), array([[1, 0, 0, 1], [1, 1, 1, 0]]))[0, 0],
    "multi_head": head_divisor,
    "positional_encoding": lambda m: m.sinusoids(6, 4, 100.0)[5, 2],
    "transformer": last_of_the_row,
    "scaling": lambda m: next(x for x in np.arange(2.01, 3, 0.01) if m.size_for_loss(x, 1, 0.25, 2) < 16.1),
    "training_data": similarity_of_prices,
    "fine_tuning": rise_of_perplexity,
    "rlhf": lambda m: m.preference_loss(array([0.5, 2.0]), array([[0, 1]])),
    "real_gpt": last_reading,
    "prompting": second_request,
    "responsible_use": lambda m: m.sign_flip_p_value(array([1.0, 2, 3, 4])),
}


def read(name, file):
    return (REPOSITORY / "solutions" / name / file).read_text("utf-8")


def right_letters(name):
    return dict(re.findall(r'^(question_\d) = "(\w)"$', read(name, f"{name}.py"), re.MULTILINE))


@pytest.mark.parametrize("name", WORKED_OUT)
def test_a_number_is_what_the_assignments_own_functions_give(solution, name):
    assert solution(name).question_1 == pytest.approx(WORKED_OUT[name](solution(name)), abs=0.005)


@pytest.mark.parametrize("name", WORKED_OUT)
def test_every_wrong_option_has_an_explanation(name):
    assert right_letters(name)
    for question, right in right_letters(name).items():
        explained = re.findall(rf'def {question}_\w\(\):\n    return "(\w)"', read(name, "mistakes.py"))
        assert sorted([*explained, right]) == list("abcd")


def test_no_letter_is_a_good_guess():
    letters = Counter(letter for name in WORKED_OUT for letter in right_letters(name).values())
    assert max(letters.values()) <= letters.total() / 3


def test_any_spelling_gets_the_points_or_the_hint(course):
    shutil.copytree(REPOSITORY / "solutions/attention", course / "solutions/attention")
    course.write({"course.yml": "title: Test\nseed: 5\nassignments: [{id: attention, title: Attention}]\n"})
    answers = {
        "right": ("np.float32(0.7311)", '" (B) "'),
        "wrong": ("np.float64(0.88)", '"(A)"'),
        "plainly_wrong": ("0.88", '"a"'),
        "hedged": ("[0.73, 0.88]", '"abcd"'),
        "blank": ("...", "..."),
    }
    source = read("attention", "attention.py") + "del question_1, question_2\nquestion_1 = {}\nquestion_2 = {}\n"
    course.write({f"in/{student}/attention.py": source.format(*given) for student, given in answers.items()})
    results = course.grade("attention", "in")
    scores = {student: result["score"] for student, result in results.items()}
    assert scores == {"right": 20, "wrong": 18.2, "plainly_wrong": 18.2, "hedged": 18, "blank": 18}
    for student in ("wrong", "plainly_wrong"):
        page = course.read(f"grades/feedback/attention/{student}.html")
        assert "You left out the division" in page and "The values come in only after" in page


@pytest.mark.slow
@pytest.mark.parametrize("name", WORKED_OUT)
def test_a_bundle_has_the_questions_and_no_trace_of_their_answers(name):
    bundle = released_course() / "assignments" / name
    values = re.findall(r"^question_\d = (.*)", (bundle / f"{name}.py").read_text("utf-8"), re.MULTILINE)
    assert values in (["..."] * 2, ["..."] * 3)
    known = json.loads((bundle / SETTINGS_FILE).read_bytes())["mistakes"]
    assert known and "question_" not in json.dumps(known)
