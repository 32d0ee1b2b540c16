"""Shows your five functions at work. Run it with: python explore.py"""

import numpy as np
from first_steps import budget_shares, changes, count_words, demean, future_value

savings = [round(future_value(1000, 0.05, years)) for years in range(0, 50, 10)]
print("1,000 at 5%, every ten years:", savings)
print("The gain in each decade:", changes(savings))
sentence = "prices rise when wages rise and wages rise when prices rise"
print(count_words(sentence.split()))

spending = np.array([[400.0, 500.0, 100.0], [600.0, 900.0, 500.0], [800.0, 1600.0, 1600.0]])
print("Three households, poorest first. The columns are food, rent and other goods.")
print("Spending, against the average household:")
print(demean(spending).round())
print("Budget shares:")
print(budget_shares(spending).round(2))
