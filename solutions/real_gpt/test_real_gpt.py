import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number, tenths

# Wide enough for work in 32-bit floats.
TOLERANCE = {"rtol": 2e-5, "atol": 2e-5}


def make_layer(fill, d):
    shapes = {"ln_1": (d,), "ln_2": (d,), "attn.c_attn": (d, 3 * d), "attn.c_proj": (d, d)}
    shapes |= {"mlp.c_fc": (d, 4 * d), "mlp.c_proj": (4 * d, d)}
    layer = {f"{name}.weight": fill(shape) for name, shape in shapes.items()}
    return layer | {f"{name}.bias": fill(shape[-1:]) for name, shape in shapes.items()}


def make_model(fill, vocabulary, context, d, n_layers):
    weights = {"wte.weight": fill((vocabulary, d)), "wpe.weight": fill((context, d))}
    weights |= {"ln_f.weight": 1 + fill((d,)), "ln_f.bias": fill((d,))}
    for number in range(n_layers):
        weights |= {f"h.{number}.{name}": array for name, array in make_layer(fill, d).items()}
    return weights


def fixed_numbers():
    """Return a function that fills a shape with numbers that are the same on every computer."""
    state = np.random.RandomState(5)
    return lambda shape: state.uniform(-1, 1, shape).round(1)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_layers_are_split(student):
    """The names of two layers are sorted into two dicts."""
    weights = {"wte.weight": np.zeros(1), "h.1.ln_1.bias": np.array([1.0]), "h.0.ln_1.bias": np.array([2.0])}
    assert_close(student.split_layers(weights), [{"ln_1.bias": [2.0]}, {"ln_1.bias": [1.0]}])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_eleven_layers(student):
    """Layer 10 comes after layer 9, not after layer 1."""
    weights = {f"h.{number}.ln_1.bias": np.array([number]) for number in range(11)}
    assert_close(student.split_layers(weights), [{"ln_1.bias": [number]} for number in range(11)])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_layer_norm_by_hand(student):
    """[1, 2, 6] with weight [1, 2, 1] and bias [0, 0, 10] becomes [-0.93, -0.93, 11.39]."""
    answer = student.layer_norm(np.array([[1.0, 2.0, 6.0]]), np.array([1.0, 2.0, 1.0]), np.array([0.0, 0.0, 10.0]))
    assert_close(answer, [[-0.925819, -0.925819, 11.388729]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_layer_norm_of_two_rows(student):
    """Each row is standardised by itself, and the 1e-5 matters for one that barely varies."""
    assert_close(
        student.layer_norm(np.array([[1.0, 2.0, 6.0], [0.001, 0.002, 0.006]]), np.ones(3), np.zeros(3)),
        [[-0.925819, -0.46291, 1.388729], [-0.522233, -0.261116, 0.783349]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(1)
def test_gelu_by_hand(student):
    """With weights that only pass x on, -1, 1 and 2 become their GELU: -0.159, 0.841 and 1.955."""
    layer = {"mlp.c_fc.weight": np.eye(1, 4), "mlp.c_fc.bias": np.zeros(4)}
    layer |= {"mlp.c_proj.weight": np.eye(4, 1), "mlp.c_proj.bias": np.zeros(1)}
    answer = student.feed_forward(np.array([[-1.0], [1.0], [2.0]]), layer)
    assert_close(answer, [[-0.158808], [0.841192], [1.954598]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_attention_of_two_tokens(student):
    """Attention with two heads, on two tokens."""
    fill = fixed_numbers()
    answer = student.self_attention(fill((2, 4)), make_layer(fill, 4), 2)
    assert_close(answer, [[-1.205, -0.829, -0.054, 0.427], [-1.087201, -0.859157, -0.291362, 0.176508]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_logits_of_a_tiny_model(student):
    """The logits of a model with two layers and three tokens."""
    answer = student.logits([2, 0], make_model(fixed_numbers(), 3, 5, 4, 2), 2)
    assert_close(answer, [[4.148552, 0.576454, 0.329772], [3.927356, 0.58367, 0.153633]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_greedy_text(student):
    """At temperature 0, a tiny model adds its four favourite tokens."""
    answer = student.generate([2, 0], make_model(fixed_numbers(), 11, 8, 6, 1), 2, 4, 0, np.random.default_rng(0))
    assert_close(answer, [2, 0, 6, 9, 6, 6])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_warm_text(student, rng):
    """At temperature 2, a token with a probability of 0.9 is drawn three times in four."""
    # With ln_f.weight at zero, the logits equal ln_f.bias after every text.
    weights = {"wte.weight": np.eye(2), "wpe.weight": np.zeros((2, 2))}
    weights |= {"ln_f.weight": np.zeros(2), "ln_f.bias": np.log([0.1, 0.9])}
    assert_close(np.mean(student.generate([1], weights, 1, 1000, 2.0, rng)), 0.75, atol=0.09)


def random_numbers(rng):
    return lambda shape: rng.normal(size=shape) * 0.5


def round_numbers(rng):
    return lambda shape: tenths(rng, *np.atleast_1d(shape), below=1)


@pytest.mark.points(1.5)
@pytest.mark.parametrize("n_layers", [0, 12], ids=["none", "many"])
def test_split_layers(student, reference, rng, n_layers):
    """Layers come out in order, however many there are."""
    names = ["ln_f.bias", *(f"h.{number}.ln_1.bias" for number in range(n_layers - 1))]
    for weights in (
        {name: round_numbers(rng)(1) for name in names},
        make_model(random_numbers(rng), 3, 2, 1, n_layers),
    ):
        shuffled = {str(name): weights[name] for name in rng.permutation(list(weights))}
        assert_close(student.split_layers(shuffled), reference.split_layers(shuffled))


@pytest.mark.points(1.5)
@pytest.mark.parametrize("spread", [2.0, 0.003], ids=["wide", "narrow"])
def test_layer_norm(student, reference, rng, spread):
    """Layer norm of rows that vary a lot or hardly at all."""
    for fill, n, d in [(round_numbers(rng), 2, 3), (rng.standard_normal, 3, 5)]:
        x, weight, bias = fill((n, d)) * spread, fill(d), fill(d)
        assert_close(student.layer_norm(x, weight, bias), reference.layer_norm(x, weight, bias), **TOLERANCE)


@pytest.mark.points(1.5)
def test_feed_forward(student, reference, rng):
    """The feed-forward step with random weights."""
    small = round_numbers(rng)((2, 1)), make_layer(round_numbers(rng), 1)
    for x, layer in [small, (rng.normal(size=(7, 3)) * 2, make_layer(random_numbers(rng), 3))]:
        assert_close(student.feed_forward(x, layer), reference.feed_forward(x, layer), **TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("n_heads", [1, 2])
def test_self_attention(student, reference, rng, n_heads):
    """Attention with random weights."""
    small = round_numbers(rng)((3, 2)), make_layer(round_numbers(rng), 2)
    for x, layer in [small, (rng.normal(size=(5, 6)), make_layer(random_numbers(rng), 6))]:
        expected = reference.self_attention(x, layer, n_heads)
        assert_close(student.self_attention(x, layer, n_heads), expected, **TOLERANCE)


@pytest.mark.points(1)
def test_self_attention_of_large_scores(student, reference, rng):
    """Attention stays right when scores are large."""
    # Whole numbers and heads of width 4 keep the scores exact in 32-bit floats.
    x = rng.integers(-30, 31, size=(7, 8)).astype(float)
    layer = make_layer(lambda shape: rng.integers(-1, 2, size=shape).astype(float), 8)
    assert_close(student.self_attention(x, layer, 2), reference.self_attention(x, layer, 2), rtol=1e-4, atol=1e-3)


@pytest.mark.points(2.5)
@pytest.mark.parametrize(("n_layers", "n"), [(0, 4), (1, 1), (3, 9)], ids=["no layers", "one token", "full length"])
def test_logits(student, reference, rng, n_layers, n):
    """The logits of random models."""
    small = rng.integers(3, size=2).tolist(), make_model(round_numbers(rng), 3, 2, 4, 0)
    large = rng.integers(7, size=n).tolist(), make_model(random_numbers(rng), 7, 9, 6, n_layers)
    for ids, weights in [large] if n_layers else [small, large]:
        assert_close(student.logits(ids, weights, 2), reference.logits(ids, weights, 2), rtol=1e-4, atol=1e-4)


@pytest.mark.points(1)
@pytest.mark.parametrize("temperature", [0, 1e-6], ids=["zero", "tiny"])
def test_greedy_generation(student, reference, rng, temperature):
    """With no or hardly any temperature, the best token is taken, also in a long text."""
    # Token i is followed by i + 1 by a wide margin, so that rounding never decides.
    weights = {"wte.weight": np.eye(9), "wpe.weight": np.zeros((3, 9))}
    weights |= {"ln_f.weight": np.ones(9), "ln_f.bias": np.zeros(9)}
    layer = make_layer(np.zeros, 9)
    layer |= {"ln_2.weight": np.ones(9), "mlp.c_fc.weight": np.eye(9, 36)}
    layer["mlp.c_proj.weight"][:9] = np.eye(9)[np.roll(np.arange(9), -1)]
    weights |= {f"h.0.{name}": array for name, array in layer.items()}
    ids = rng.integers(9, size=2).tolist()
    for n_new in (6, 0):
        expected = reference.generate(ids, weights, 3, n_new, 0, rng)
        assert_close(student.generate(ids, weights, 3, n_new, temperature, rng), expected)


@pytest.mark.points(1)
def test_sampling(student, rng):
    """New tokens follow the softmax at the given temperature, and repeat under the same generator."""
    # With ln_f.weight at zero, the logits equal ln_f.bias after every text.
    shares = rng.permutation([0.6, 0.3, 0.1])
    weights = {"wte.weight": np.eye(3), "wpe.weight": np.zeros((2, 3))}
    weights |= {"ln_f.weight": np.zeros(3), "ln_f.bias": 2 * np.log(shares)}
    text = student.generate([0], weights, 1, 1500, 2.0, rng)
    assert len(text) == 1501, "the answer should hold the given ids and the new ones"
    # By Hoeffding's inequality, a correct sampler misses this less than once in ten million runs.
    assert_close(np.bincount([int(token) for token in text[1:]], minlength=3) / 1500, shares, rtol=0, atol=0.08)
    first, second = (student.generate([0], weights, 1, 40, 2.0, np.random.default_rng(7)) for _ in range(2))
    assert_close(second, first)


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
