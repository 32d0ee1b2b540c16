from growth import balance, years_to_double


# Why. Why does interest compound?
ANSWER_WHY = r"""
YOUR ANSWER HERE
"""
