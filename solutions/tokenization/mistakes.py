import re

from tokenization import UNKNOWN, build_vocabulary, learn_merges, split_subwords

from autograder import mistake


@mistake("split_words", hint="You split on spaces only, so marks stick to words. Each mark is a token of its own.")
def spaces_only(text):
    return text.split()


@mistake("split_words", hint="You keep a run of marks together. Each mark is a token, also next to another mark.")
def marks_in_runs(text):
    return re.findall(r"\w+|[^\w\s]+", text)


@mistake(
    "split_words", hint="A mark takes everything up to the next space with it. Each mark is a token of one character."
)
def mark_takes_the_rest(text):
    return re.findall(r"\w+|\S+", text)


@mistake("build_vocabulary", hint="Your ids start at 1, as in R. The first id, that of <unk>, is 0.")
def ids_from_one(tokens, max_size):
    return {token: number + 1 for token, number in build_vocabulary(tokens, max_size).items()}


@mistake("build_vocabulary", hint="Your vocabulary has one entry too many: <unk> takes up a place as well.")
def unknown_not_counted(tokens, max_size):
    return build_vocabulary(tokens, max_size + 1)


@mistake(
    "build_vocabulary", hint="Your rarest tokens come first. Sorting goes from low to high, so sort by minus the count."
)
def rarest_first(tokens, max_size):
    ranked = ["<unk>", *sorted(set(tokens), key=lambda token: (tokens.count(token), token))]
    return {token: token_id for token_id, token in enumerate(ranked[:max_size])}


@mistake("build_vocabulary", hint="Your most frequent token shares id 0 with <unk>. The other tokens start at 1.")
def zero_given_twice(tokens, max_size):
    return {token: max(token_id - 1, 0) for token, token_id in build_vocabulary(tokens, max_size).items()}


@mistake("encode", hint="You drop unknown tokens. Each keeps its place, with the id of <unk>.")
def unknowns_dropped(tokens, vocabulary):
    return [vocabulary[token] for token in tokens if token in vocabulary and token != UNKNOWN]


@mistake("encode", hint="You assume that <unk> has id 0. Look its id up in the vocabulary that you are given.")
def unknown_is_zero(tokens, vocabulary):
    return [vocabulary.get(token, 0) for token in tokens]


@mistake("merge_pair", hint="Replacing in a joined text also matches parts of longer pieces. Compare whole pieces.")
def replaced_in_text(pieces, pair):
    return " ".join(pieces).replace(" ".join(pair), "".join(pair)).split()


@mistake("merge_pair", hint="After a merge you use its second piece again. Move on by two places, not one.")
def second_piece_kept(pieces, pair):
    return [a + b if (a, b) == tuple(pair) else a for a, b in zip(pieces, [*pieces[1:], None])]


@mistake("learn_merges", hint="You count each word once. A pair counts as often as its word occurs.")
def frequencies_ignored(word_counts, n_merges):
    return learn_merges(dict.fromkeys(word_counts, 1), n_merges)


@mistake("split_subwords", hint="You apply the merges from last to first. Later merges build on earlier ones.")
def merges_reversed(word, merges):
    return split_subwords(word, merges[::-1])


@mistake(
    "split_subwords",
    hint="The word stays in single characters. `merge_pair` returns a new list, so keep what it returns.",
)
def merges_thrown_away(word, merges):
    return list(word)


@mistake("question_1", hint='Only whole pieces match. After the first merge, the "e" is no longer a piece by itself.')
def part_of_a_piece():
    return 2


@mistake("question_1", hint="A merge can use a piece that an earlier merge made. Look at the last one again.")
def single_characters_only():
    return 4


@mistake("question_1", hint="Those are the characters that you start from. Now apply the merges.")
def characters():
    return 6


@mistake(
    "question_2",
    hint="That happens with a vocabulary of whole words. With merges, an unseen word is spelt out in smaller pieces.",
)
def question_2_b():
    return "b"


@mistake(
    "question_2", hint="A tokenizer knows nothing of meaning. It only knows which characters often stood side by side."
)
def question_2_c():
    return "c"


@mistake("question_2", hint="Splitting starts from single characters, so it works for any word, seen or not.")
def question_2_d():
    return "d"
