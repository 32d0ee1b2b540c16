import numpy as np
from next_word import accuracy, count_continuations, generate, next_word_probabilities, predict

from autograder import mistake


@mistake("count_continuations", hint="You never count the last word. `range` already stops before its end.")
def last_word_skipped(words, context_size):
    return count_continuations(words[:-1], context_size)


@mistake(
    "count_continuations", hint="You skip the first context. Python counts positions from 0, not from 1 as R does."
)
def starts_at_one(words, context_size):
    return count_continuations(words[1:], context_size)


@mistake("count_continuations", hint="All your counts are 1. When a word comes again, add to the count that it has.")
def counts_overwritten(words, context_size):
    return {key: dict.fromkeys(row, 1) for key, row in count_continuations(words, context_size).items()}


@mistake(
    "count_continuations",
    hint="Your contexts are one word short. A slice leaves out its end, so x[i:i + 2] already has two items.",
)
def context_one_short(words, context_size):
    counts = {}
    for context, row in count_continuations(words, context_size).items():
        shorter = counts.setdefault(context[:-1], {})
        shorter.update({word: shorter.get(word, 0) + count for word, count in row.items()})
    return counts


@mistake("count_continuations", hint="Each count is one too high. A word that has not been seen yet has a count of 0.")
def counts_start_at_one(words, context_size):
    table = count_continuations(words, context_size)
    return {key: {word: count + 1 for word, count in row.items()} for key, row in table.items()}


@mistake("next_word_probabilities", hint="You divide by the total of the whole table. Use that of this context alone.")
def joint_probabilities(counts, context):
    total = sum(sum(row.values()) for row in counts.values())
    return {word: count / total for word, count in counts.get(context, {}).items()}


@mistake("next_word_probabilities", hint="You divide by the number of different words, not by the sum of their counts.")
def divided_by_length(counts, context):
    return {word: count / len(counts[context]) for word, count in counts.get(context, {}).items()}


@mistake(
    "predict",
    hint="You get the word that sorts last, whatever its count. If you use `max`, it needs `key=` to compare counts. "
    "If you use a loop, it must store the best count so far, with `=`.",
)
def largest_key(counts, context):
    return max(counts.get(context, {}), default=None)


@mistake("predict", hint="In a tie you pick the word that was seen first. Pick the one that sorts first.")
def first_seen_wins(counts, context):
    row = counts.get(context, {})
    return max(row, key=row.get, default=None)


@mistake(
    "predict",
    hint="In a tie you pick the word that sorts last. Replace the best word only if another is strictly likelier.",
)
def last_sorted_wins(counts, context):
    row = counts.get(context, {})
    return max(sorted(row, reverse=True), key=row.get, default=None)


@mistake("generate", hint="You always take the likeliest word. Draw one, so that rarer words get their turn.")
def greedy(counts, prompt, context_size, n_words, rng):
    return generate({key: {predict(counts, key): 1} for key in counts}, prompt, context_size, n_words, rng)


@mistake("generate", hint="You return only the new words. The answer starts with the prompt.")
def prompt_left_out(counts, prompt, context_size, n_words, rng):
    return generate(counts, prompt, context_size, n_words, rng)[len(prompt) :]


@mistake(
    "generate", hint="You draw every word after the same context. Take it from the text so far, not from the prompt."
)
def context_never_moves(counts, prompt, context_size, n_words, rng):
    draws = [generate(counts, prompt, context_size, 1, rng)[len(prompt) :] for _ in range(n_words)]
    return prompt + [word for draw in draws for word in draw]


@mistake(
    "generate", hint="You give all possible words the same chance. Pass their probabilities to `rng.choice`, as `p`."
)
def equal_chances(counts, prompt, context_size, n_words, rng):
    words = list(prompt)
    while len(words) < len(prompt) + n_words and tuple(words[-context_size:]) in counts:
        words.append(str(rng.choice(list(counts[tuple(words[-context_size:])]))))
    return words


@mistake("accuracy", hint="You leave out the unseen contexts, which flatters the model. They count as misses.")
def unseen_left_out(counts, words, context_size):
    cases = [(tuple(words[i - context_size : i]), words[i]) for i in range(context_size, len(words))]
    return np.mean([predict(counts, key) == word for key, word in cases if next_word_probabilities(counts, key)])


@mistake(
    "accuracy",
    hint="You divide by the length of the text, but its first words are never predicted. Divide by the number "
    "of predictions.",
)
def divided_by_all_words(counts, words, context_size):
    return accuracy(counts, words, context_size) * (len(words) - context_size) / len(words)


@mistake("question_1", hint='You divide by all eight pairs of the text. Only the pairs that start with "a" count.')
def all_pairs():
    return 0.38


@mistake(
    "question_1", hint='That is the share of "b" in the whole text. Look only at the words that come right after "a".'
)
def no_context():
    return 0.33


@mistake("question_1", hint='Two different words follow "a", but not equally often. Count each time that they do.')
def different_words():
    return 0.5


@mistake(
    "question_2",
    hint="A long context helps only if the model has seen those very words before. How likely is that in new text?",
)
def question_2_a():
    return "a"


@mistake(
    "question_2",
    hint="On its own pages, nearly every run of ten words occurs once, so the model knows just what came next.",
)
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="The model has seen every context of its own pages. It is new text that has contexts without any counts.",
)
def question_2_d():
    return "d"
