from collections import Counter, defaultdict


def count_continuations(words, context_size):
    table = defaultdict(Counter)
    for *context, word in zip(*(words[shift:] for shift in range(context_size + 1))):
        table[tuple(context)][word] += 1
    return table


def urn(counts, context):
    return sorted(Counter(counts.get(tuple(context))).elements())


def next_word_probabilities(counts, context):
    balls = urn(counts, context)
    return {word: balls.count(word) / len(balls) for word in set(balls)}


def predict(counts, context):
    balls = urn(counts, context)
    return max(balls, key=balls.count, default=None)


def generate(counts, prompt, context_size, n_words, rng):
    text = prompt[:]
    while len(text) < len(prompt) + n_words and (balls := urn(counts, text[-context_size:])):
        text.append(rng.choice(balls))
    return text


def accuracy(counts, words, context_size):
    hits = [predict(counts, words[i - context_size : i]) == words[i] for i in range(context_size, len(words))]
    return hits.count(True) / len(hits)


question_1 = 0.75
question_2 = " c "
