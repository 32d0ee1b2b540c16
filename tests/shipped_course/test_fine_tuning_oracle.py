import numpy as np
import pytest
import torch
from scipy.stats import chisquare
from torch.nn.functional import cross_entropy, embedding


@pytest.fixture
def reference(solution):
    return solution("fine_tuning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_model(rng):
    shapes = {"embedding": (7, 3), "hidden": (6, 5), "output": (5, 7), "bias": 7}
    return {name: rng.normal(size=shape) for name, shape in shapes.items()}


def random_data(rng):
    return rng.integers(7, size=(15, 2)), rng.integers(7, size=15)


def torch_logits(model, contexts):
    tensors = {name: torch.as_tensor(value) for name, value in model.items()}
    inputs = embedding(torch.tensor(contexts), tensors["embedding"]).flatten(1)
    return (inputs @ tensors["hidden"]).tanh() @ tensors["output"] + tensors["bias"]


def torch_loss(model, data):
    return cross_entropy(torch_logits(model, data[0]), torch.tensor(data[1]))


@pytest.mark.parametrize("frozen", [[], ["embedding", "hidden"]])
def test_fine_tuning_matches_autograd_and_torchs_sgd(reference, rng, frozen):
    model, train, validation = random_model(rng), random_data(rng), random_data(rng)
    tensors = {name: torch.tensor(value, requires_grad=name not in frozen) for name, value in model.items()}
    optimizer = torch.optim.SGD(tensors.values(), lr=0.5)
    versions = [model]
    for _ in range(60):
        optimizer.zero_grad()
        torch_loss(tensors, train).backward()
        optimizer.step()
        versions.append({name: tensor.detach().numpy().copy() for name, tensor in tensors.items()})
    expected = [torch_loss(version, validation).item() for version in versions]
    best, losses = reference.fine_tune(model, train, validation, 0.5, 60, frozen)
    np.testing.assert_allclose(losses, expected)
    for name, value in versions[np.argmin(expected)].items():
        np.testing.assert_allclose(best[name], value)


def test_new_words_get_the_mean_logit_and_old_logits_stay(reference, rng):
    model, (contexts, _) = random_model(rng), random_data(rng)
    grown, old = reference.add_words(model, 2), torch_logits(model, contexts)
    np.testing.assert_allclose(torch_logits(grown, contexts), torch.column_stack([old, old.mean(1), old.mean(1)]))
    np.testing.assert_allclose(grown["embedding"][7:], [sum(model["embedding"]) / 7] * 2)


def test_forgetting_is_the_rise_in_torchs_perplexity(reference, rng):
    before, after, data = random_model(rng), random_model(rng), random_data(rng)
    old, new = (torch_loss(model, data).exp().item() for model in (before, after))
    assert reference.forgetting(before, after, data) == pytest.approx(100 * (new - old) / old)


def test_replay_passes_a_chi_square_test(reference, rng):
    new, old = (np.array([[9]]), np.array([9])), (np.arange(8)[:, None], np.arange(8))
    drawn = [reference.with_replay(new, old, 1, rng)[1][1] for _ in range(2000)]
    assert chisquare(np.bincount(drawn, minlength=8)).pvalue > 1e-4
