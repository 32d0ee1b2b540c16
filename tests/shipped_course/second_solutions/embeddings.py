import math


def look_up(table, token_ids):
    if min(token_ids) < 0 or max(token_ids) >= len(table):
        raise ValueError
    return [table[i] for i in token_ids]


def cosine_similarity(a, b):
    if not (any(a) and any(b)):
        return 0
    return sum(x * y for x, y in zip(a, b)) / math.hypot(*a) / math.hypot(*b)


def similarity_matrix(left, right):
    return [[cosine_similarity(a, b) for b in right] for a in left]


def nearest_neighbours(table, words, word, top_n):
    rows = dict(zip(words, table))
    own = rows.pop(word)
    return sorted(rows, key=lambda other: cosine_similarity(own, rows[other]))[::-1][:top_n]


def embed_text(table, words, tokens):
    counts = [tokens.count(word) for word in words]
    return counts @ table / max(1, sum(counts))


question_1 = 0.93
question_2 = "D"
