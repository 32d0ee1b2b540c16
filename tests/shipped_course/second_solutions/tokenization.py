import functools
import itertools


def split_words(text):
    return "".join(c if c.isalnum() or c == "_" else f" {c} " for c in text).split()


def build_vocabulary(tokens, max_size):
    ranked = sorted(sorted(set(tokens)), key=tokens.count, reverse=True)
    return dict(zip(["<unk>", *ranked], range(max_size)))


def encode(tokens, vocabulary):
    return tuple(vocabulary[token if token in vocabulary else "<unk>"] for token in tokens)


def merge_pair(pieces, pair):
    if not pieces:
        return []
    used = 2 if tuple(pieces[:2]) == tuple(pair) else 1
    return ["".join(pieces[:used]), *merge_pair(pieces[used:], pair)]


def split_subwords(word, merges):
    return functools.reduce(merge_pair, merges, list(word))


def learn_merges(word_counts, n_merges):
    merges = []
    for _ in range(n_merges):
        tally = {}
        for word, times in word_counts.items():
            for pair in itertools.pairwise(split_subwords(word, merges)):
                tally[pair] = tally.get(pair, 0) + times
        if tally:
            merges.append(max(sorted(tally), key=tally.get))
    return merges


question_1 = 3
question_2 = " a "
