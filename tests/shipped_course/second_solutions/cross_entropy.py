import math


def log_total(row):
    top = max(row)
    return top + math.log(math.fsum(math.exp(value - top) for value in row))


def softmax(logits):
    if logits.ndim > 1:
        return [softmax(part) for part in logits]
    return [math.exp(value - log_total(logits)) for value in logits]


def cross_entropy(y_true, y_pred):
    return sum(true * math.log(1 / predicted) for true, predicted in zip(y_true, y_pred) if true)


def mean_loss(logits, targets):
    return sum(log_total(row) - row[target] for row, target in zip(logits, targets)) / len(targets)


def perplexity(logits, targets):
    return math.e ** mean_loss(logits, targets)


question_1 = 1.39
question_2 = "(c)"
question_3 = " a "
