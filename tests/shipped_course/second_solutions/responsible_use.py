import re
import statistics

from responsible_use import content_words


def extract_numbers(text):
    return [float(found[0].replace(",", "")) for found in re.finditer(r"[0-9]+(,[0-9]{3}(?![0-9]))*(\.[0-9]+)?", text)]


def support(claim, source):
    if set(extract_numbers(claim)) - set(extract_numbers(source)):
        return 0
    backed = [word in content_words(source) for word in content_words(claim)]
    return statistics.mean(backed or [1])


def unsupported_claims(claims, sources, threshold):
    return [claim for claim in claims if all(support(claim, source) < threshold for source in sources)]


def swap_words(text, pairs):
    pieces = re.split("([A-Za-z]+)", text)
    for index, piece in enumerate(pieces):
        for pair in pairs:
            if piece.lower() in pair:
                partner = pair[1 - pair.index(piece.lower())]
                pieces[index] = partner.title() if piece[0].isupper() else partner
    return "".join(pieces)


def paired_gap(original, swapped):
    gaps = (original - swapped).tolist()
    return statistics.fmean(gaps), (statistics.variance(gaps) / len(gaps)) ** 0.5


def sign_flip_p_value(differences):
    sums = [0]
    for difference in differences:
        sums = [total + sign * difference for total in sums for sign in (1, -1)]
    return len([total for total in sums if abs(sums[0]) - abs(total) < 1e-9]) / len(sums)


question_1 = 0.125
question_2 = "B"
