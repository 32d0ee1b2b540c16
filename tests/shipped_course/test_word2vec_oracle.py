"""Hold the Word2Vec reference against torch's autograd and gensim."""

import importlib.util
import os
import sys

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors, Word2Vec
from torch.nn import functional

needs_novels = pytest.mark.skipif(not os.environ.get("AUSTEN_CACHE"), reason="AUSTEN_CACHE names no folder of novels")


@pytest.fixture
def word2vec(solution):
    return solution("word2vec")


@pytest.fixture
def explore(word2vec, monkeypatch):
    monkeypatch.setitem(sys.modules, "word2vec", word2vec)
    path = os.path.join(os.path.dirname(word2vec.__file__), "explore.py")
    spec = importlib.util.spec_from_file_location("word2vec_explore", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("scale", [1, 2000])
@pytest.mark.parametrize("context", [[3], [0, 8, 5], [2, 7, 2, 2, 7]])
def test_cbow_matches_autograd(word2vec, context, scale):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(9, 4)), rng.normal(size=(4, 9)) * scale
    w_in, w_out = (torch.tensor(matrix, requires_grad=True) for matrix in weights)
    scores = functional.embedding_bag(torch.tensor([context]), w_in, mode="mean")[0] @ w_out
    loss = functional.cross_entropy(scores, torch.tensor(2))
    loss.backward()

    ids = np.array(context)
    np.testing.assert_allclose(word2vec.cbow_forward(ids, *weights), scores.softmax(0).detach(), atol=1e-10)
    assert word2vec.cbow_loss(ids, 2, *weights) == pytest.approx(loss.item())
    gradient_in, gradient_out = word2vec.cbow_gradients(ids, 2, *weights)
    np.testing.assert_allclose(gradient_in, w_in.grad, atol=1e-9)
    np.testing.assert_allclose(gradient_out, w_out.grad, atol=1e-9)


def test_step_is_gradient_descent_with_the_hidden_gradient_undivided(word2vec):
    rng = np.random.default_rng(1)
    contexts, candidates = rng.integers(9, size=(7, 6)), rng.integers(9, size=(7, 3))
    weights = rng.normal(size=(9, 4)), rng.normal(size=(4, 9))
    w_in, w_out = (torch.tensor(matrix, requires_grad=True) for matrix in weights)
    scores = (functional.embedding_bag(torch.tensor(contexts), w_in) @ w_out).gather(1, torch.tensor(candidates))
    labels = torch.tensor([1.0, 0, 0], dtype=torch.float64).expand(7, 3)
    functional.binary_cross_entropy_with_logits(scores, labels, reduction="sum").backward()

    new_in, new_out = word2vec.negative_sampling_step(contexts, candidates, *weights, 0.3)
    np.testing.assert_allclose(new_in, (w_in - 0.3 * contexts.shape[1] * w_in.grad).detach())
    np.testing.assert_allclose(new_out, (w_out - 0.3 * w_out.grad).detach())


def test_batches_hold_each_target_once_between_its_neighbours(word2vec):
    # Every word is rare, so none is dropped, and a word's id is its position.
    batches = word2vec.make_batches(np.arange(20_000), np.random.default_rng(2))
    for contexts, candidates in batches:
        width = contexts.shape[1] // 2
        assert (contexts - candidates[:, :1] == [*range(-width, 0), *range(1, width + 1)]).all()
        assert candidates.shape == (len(contexts), 6)
    assert {contexts.shape[1] for contexts, _ in batches} == {2, 4, 6, 8, 10}
    assert sorted(np.concatenate([candidates[:, 0] for _, candidates in batches])) == list(range(5, 19_995))


def test_batches_drop_and_draw_words_as_gensim_does(word2vec):
    tokens = np.random.default_rng(3).choice(4, size=1_000_000, p=[0.7, 0.2, 0.09, 0.01])
    model = Word2Vec(sample=0.001, min_count=1)
    counts = np.bincount(tokens)
    model.build_vocab_from_freq({str(word): int(count) for word, count in enumerate(counts)})
    kept = counts * [model.wv.get_vecattr(str(word), "sample_int") / 2**32 for word in range(4)]
    noise = np.diff(model.cum_table, prepend=0) / model.cum_table[-1]

    candidates = np.concatenate([batch[1] for batch in word2vec.make_batches(tokens, np.random.default_rng(4))])
    np.testing.assert_allclose(np.bincount(candidates[:, 0]), kept, rtol=0.05)
    np.testing.assert_allclose(np.bincount(candidates[:, 1:].ravel()) / candidates[:, 1:].size, noise, rtol=0.05)


@pytest.mark.parametrize("question", [("father", "man", "woman"), ("she", "her", "his"), ("went", "go", "come")])
def test_analogy_matches_gensim_on_the_shipped_table(word2vec, explore, question):
    vectors, words = explore.read_table(explore.TABLE)
    table = KeyedVectors(vectors.shape[1], dtype=np.float64)
    table.add_vectors(words, vectors)
    a, b, c = question
    expected = [word for word, _ in table.most_similar(positive=[a, c], negative=[b], topn=8)]
    assert word2vec.analogy(vectors, words, a, b, c, 8, exclude_inputs=True) == expected


def test_the_arithmetic_does_no_work_on_the_shipped_table(word2vec, explore):
    vectors, words = explore.read_table(explore.TABLE)
    for b, c in [("man", "woman"), ("woman", "man"), ("father", "father")]:
        assert "mother" in word2vec.analogy(vectors, words, "father", b, c)


@pytest.mark.slow
@needs_novels
def test_reference_and_gensim_find_mother_in_the_novels(word2vec, explore, capsys):
    text = explore.read_novels()
    assert (len(text), len(set(text))) == (717_497, 19_124)
    vectors, words = explore.train_on_novels(seed=0)
    ours = word2vec.analogy(vectors, words, "father", "man", "woman")

    # gensim cuts off a sentence after 10,000 words.
    sentences = [text[start : start + 1000] for start in range(0, len(text), 1000)]
    model = Word2Vec(sentences, vector_size=15, epochs=20, alpha=0.05, min_alpha=0, workers=1, seed=0)
    query = model.wv.get_mean_vector(["father", "man", "woman"], weights=np.array([1.0, -1, 1]))
    theirs = [word for word, _ in model.wv.similar_by_vector(query, topn=5)]

    with capsys.disabled():
        print(f"\nfather - man + woman\n  reference: {', '.join(ours)}\n  gensim:    {', '.join(theirs)}")
    assert set(words) == set(model.wv.index_to_key)
    assert "mother" in ours
    assert "mother" in theirs
