# Mutants that keep full marks, each with the reason why it is a correct solution too. Model-reviewed.
word2vec:
  "np.zeros((dim, vocab_size))  ->  np.ones((dim, vocab_size))": another start; a trainer is judged by what it learns
  "epoch + number / len(batches)  ->  epoch - number / len(batches)": another schedule for the rate, which learns as well
  "epoch + number / len(batches)  ->  epoch": the rate falls once an epoch, which learns as well
  "START_RATE * (1 - progress)  ->  START_RATE": a constant rate, which learns as well
  "1 - progress  ->  1": a constant rate, which learns as well
training_data:
  "a or b  ->  a and b": with one empty set the quotient is 0 as well
responsible_use:
  "abs(differences.sum()) - np.abs(signs @ differences) < 1e-09  ->  abs(differences.sum()) - np.abs(signs @ differences) <= 1e-09":
    differs only at exactly the allowance for rounding
