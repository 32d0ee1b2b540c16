def quality_problems(text, min_words=5):
    words = text.lower().split()
    letterless = sum(not any(map(str.isalpha, word)) for word in words)
    rules = {
        "short": len(words) < min_words,
        "symbols": 10 * letterless > 3 * len(words),
        "repetitive": 2 * len(set(words)) < len(words),
    }
    return [name for name, broken in rules.items() if broken]


def drop_exact_duplicates(documents):
    words = [document.lower().split() for document in documents]
    return [document for index, document in enumerate(documents) if words.index(words[index]) == index]


def shingles(text, size):
    words = text.lower().split()
    return frozenset(map(" ".join, zip(*(words[shift:] for shift in range(size)))))


def jaccard(a, b):
    shared = sum(item in b for item in a)
    return shared and shared / (len(a) + len(b) - shared)


def drop_near_duplicates(documents, size, threshold):
    kept = []
    while documents:
        first, *rest = documents
        kept.append(first)
        documents = [other for other in rest if jaccard(shingles(first, size), shingles(other, size)) < threshold]
    return kept


def contamination(question, documents, size):
    found = [any(run in shingles(document, size) for document in documents) for run in shingles(question, size)]
    return sum(found) / len(found) if found else 0


question_1 = 0.33
question_2 = "A"
