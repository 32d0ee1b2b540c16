from training_data import contamination, drop_exact_duplicates, jaccard, quality_problems, shingles

from autograder import mistake


@mistake("quality_problems", hint="You stop at the first broken rule. A text can break several: report them all.")
def first_problem_only(text, min_words=5):
    return quality_problems(text, min_words)[:1]


@mistake("quality_problems", hint="You call a text of exactly `min_words` words short. At the limit, it passes.")
def short_at_the_limit(text, min_words=5):
    return quality_problems(text, min_words + 1)


@mistake("drop_exact_duplicates", hint="You compare the raw texts. Capitals and spacing should make no difference.")
def raw_comparison(documents):
    return list(dict.fromkeys(documents))


@mistake("drop_exact_duplicates", hint="You return tidied texts. Tidy them only to compare, and return the originals.")
def tidied_texts_returned(documents):
    return [" ".join(document.lower().split()) for document in drop_exact_duplicates(documents)]


@mistake("shingles", hint="You miss the last shingle. Unlike R's a:b, `range` stops before its end.")
def last_shingle_missed(text, size):
    return shingles(" ".join(text.split()[:-1]), size)


@mistake("shingles", hint="You miss the first shingle. Python's positions start at 0, not at 1 as in R.")
def first_shingle_missed(text, size):
    return shingles(" ".join(text.split()[1:]), size)


@mistake("jaccard", hint="Adding the two sizes counts the shared items twice. Divide by the size of the union.")
def sizes_added(a, b):
    return len(a & b) / (len(a) + len(b)) if a or b else 0.0


@mistake("drop_near_duplicates", hint="You also compare with documents that were dropped. Compare only with kept ones.")
def compared_with_dropped(documents, size, threshold):
    sets = [shingles(document, size) for document in documents]
    return [text for i, text in enumerate(documents) if all(jaccard(sets[i], other) < threshold for other in sets[:i])]


@mistake("contamination", hint="Joining the documents makes shingles that none of them has. Shingle each by itself.")
def documents_joined(question, documents, size):
    return contamination(question, [" ".join(documents)], size)


@mistake("contamination", hint="Jaccard lets a large corpus hide a leak. Divide by the question's own shingles.")
def jaccard_for_share(question, documents, size):
    return jaccard(shingles(question, size), set().union(*(shingles(document, size) for document in documents)))


@mistake("question_1", hint="You compare single words. Compare the runs of two words.")
def single_words():
    return 0.67


@mistake("question_1", hint="You divide by the shingles of one text. Divide by all the different shingles of the two.")
def one_text_only():
    return 0.5


@mistake("question_1", hint="You count the shared shingles twice in the denominator. Each counts once.")
def shared_counted_twice():
    return 0.25


@mistake(
    "question_2",
    hint="Overfitting can hurt on new questions, but the leaked ones are not new. The model can recite those.",
)
def question_2_b():
    return "b"


@mistake("question_2", hint="Dropping duplicates keeps the first copy, so the model still sees each leaked question.")
def question_2_c():
    return "c"


@mistake("question_2", hint="A leak pushes every leaked question the same way, so the errors do not cancel out.")
def question_2_d():
    return "d"
