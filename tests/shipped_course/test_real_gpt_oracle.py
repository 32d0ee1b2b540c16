import runpy
import sys

import numpy as np
import pytest
import torch


def test_a_small_random_model_agrees_with_transformers(solution):
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.manual_seed(0)
    config = GPT2Config(vocab_size=13, n_positions=7, n_embd=12, n_layer=11, n_head=3, bos_token_id=0, eos_token_id=0)
    model = GPT2LMHeadModel(config).double().eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.normal_(std=0.4)
    weights = {name: parameter.numpy() for name, parameter in model.transformer.named_parameters()}
    ids = [3, 12, 0, 3, 5]
    expected = model(torch.tensor([ids])).logits[0]
    np.testing.assert_allclose(solution("real_gpt").logits(ids, weights, 3), expected, atol=1e-6)


@pytest.mark.slow
def test_the_real_distilgpt2_agrees_with_transformers(solution, repository, monkeypatch):
    from transformers import GPT2LMHeadModel

    reference = solution("real_gpt")
    monkeypatch.setitem(sys.modules, "real_gpt", reference)
    explore = runpy.run_path(repository / "solutions/real_gpt/explore.py")
    weights, tokenizer = explore["load_distilgpt2"]()
    assert sum(array.size for array in weights.values()) == 81_912_576
    assert tokenizer.encode("The economist studies").ids == [464, 17646, 3640]
    model = GPT2LMHeadModel.from_pretrained(explore["MODEL"]).eval().requires_grad_(False)
    ids = [464, 17646, 3640]
    greedy = model.generate(torch.tensor([ids]), max_new_tokens=8, do_sample=False)[0].tolist()
    assert reference.generate(ids, weights, 12, 8, 0, None) == greedy
    texts = [
        "def f(x):\n    return x + 1",
        "1, 2, 3, 4, 5, 6, 7, 8,",
        "Inflation rose, and so the bank raised its rate.",
    ]
    prompts = [greedy, *(tokenizer.encode(text).ids for text in texts)]
    theirs_32 = np.vstack([model(torch.tensor([ids])).logits[0] for ids in prompts])
    theirs_64 = np.vstack([model.double()(torch.tensor([ids])).logits[0] for ids in prompts])
    precise = {name: array.astype(float) for name, array in weights.items()}
    single = np.abs(np.vstack([reference.logits(ids, weights, 12) for ids in prompts]) - theirs_32).max()
    double = np.abs(np.vstack([reference.logits(ids, precise, 12) for ids in prompts]) - theirs_64).max()
    own = np.abs(theirs_32 - theirs_64).max()
    print(f"Largest difference: {double:.1e} in 64 bits, {single:.1e} in 32. Transformers' own rounding: {own:.1e}")
    assert double < 1e-9
    # Logits reach 150, where 32-bit floats lie 1.5e-5 apart, so each side's rounding alone comes to about 1e-4.
    assert single < 3e-4
