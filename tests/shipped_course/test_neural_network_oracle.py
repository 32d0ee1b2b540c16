import numpy as np
import pytest
import torch
from torch import nn

ACTIVATIONS = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "identity": nn.Identity}


@pytest.fixture
def reference(solution):
    return solution("neural_network")


def twin_networks(sizes, names):
    """The same network as torch modules and as the assignment's layers."""
    torch.manual_seed(0)
    linears = [nn.Linear(d_in, d_out).double().requires_grad_(False) for d_in, d_out in zip(sizes, sizes[1:])]
    network = nn.Sequential(*(nn.Sequential(linear, ACTIVATIONS[name]()) for linear, name in zip(linears, names)))
    return network, [
        {"weights": linear.weight.numpy().T, "bias": linear.bias.numpy(), "activation": name}
        for linear, name in zip(linears, names)
    ]


def test_one_hot_matches_torch(reference):
    ids = torch.tensor([456, 0, 9999, 456])
    np.testing.assert_array_equal(reference.one_hot(ids.numpy(), 10_000), nn.functional.one_hot(ids, 10_000))


def test_a_stack_matches_torch(reference):
    network, layers = twin_networks([3, 8, 5, 2], ["relu", "sigmoid", "identity"])
    inputs = torch.randn(7, 3).double()
    np.testing.assert_allclose(reference.forward(inputs.numpy(), layers), network(inputs))


def test_a_collapsed_stack_matches_torchs_stack_without_activations(reference):
    network, layers = twin_networks([3, 8, 5, 2], ["identity"] * 3)
    inputs = torch.randn(7, 3).double()
    np.testing.assert_allclose(reference.apply_layer(inputs.numpy(), reference.collapse(layers)), network(inputs))


def test_predictions_match_torchs_embedding_and_flatten(reference):
    network, layers = twin_networks([12, 8, 11], ["relu", "identity"])
    embedding, contexts = 5 * torch.randn(11, 4).double(), torch.randint(11, (50, 3))
    expected = nn.Sequential(nn.Embedding.from_pretrained(embedding), nn.Flatten(), network)(contexts).argmax(dim=1)
    np.testing.assert_array_equal(reference.predict_next(contexts.numpy(), embedding.numpy(), layers), expected)


def test_the_worker_needs_the_relu(reference):
    embedding, layers = reference.worker_model()
    contexts = np.array([[0, 2], [0, 3], [1, 2], [1, 3]])
    assert reference.predict_next(contexts, embedding, layers).tolist() == [4, 5, 5, 4]
    assert reference.predict_next(contexts, embedding, [reference.collapse(layers)]).tolist() == [5, 5, 5, 4]
