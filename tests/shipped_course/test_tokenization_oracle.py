import json

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, trainers


@pytest.fixture
def reference(solution):
    return solution("tokenization")


def test_words_match_the_bert_pre_tokenizer(reference):
    text = "Café prices (so-called) rose 2.5%...\n\tIsn't that odd?!"
    assert reference.split_words(text) == [word for word, _ in pre_tokenizers.BertPreTokenizer().pre_tokenize_str(text)]


@pytest.mark.parametrize("size", [1, 5, 40])
def test_vocabulary_and_ids_match_a_word_level_tokenizer(reference, size):
    tokens = np.random.default_rng(0).choice(list("abcdefgABC"), size=40).tolist()
    tokenizer = Tokenizer(models.WordLevel(unk_token="<unk>"))
    tokenizer.train_from_iterator(tokens, trainers.WordLevelTrainer(vocab_size=size, special_tokens=["<unk>"]))
    vocabulary = reference.build_vocabulary(tokens, size)
    assert vocabulary == tokenizer.get_vocab()
    assert reference.encode(tokens, vocabulary) == tokenizer.encode(tokens, is_pretokenized=True).ids


def test_merges_and_pieces_match_a_trained_bpe_tokenizer(reference):
    rng = np.random.default_rng(0)
    # The library breaks ties by id, so the counts are large enough to have none in the first merges.
    counts = {"".join(rng.choice(list("abcd"), size=7)): int(rng.integers(1, 1000)) for _ in range(80)}
    tokenizer = Tokenizer(models.BPE())
    words = [word for word, count in counts.items() for _ in range(count)]
    tokenizer.train_from_iterator(words, trainers.BpeTrainer(vocab_size=4 + 15))
    merges = reference.learn_merges(counts, 15)
    assert [list(pair) for pair in merges] == json.loads(tokenizer.to_str())["model"]["merges"]
    for _ in range(50):
        word = "".join(rng.choice(list("abcd"), size=12))
        assert reference.split_subwords(word, merges) == tokenizer.encode(word).tokens
