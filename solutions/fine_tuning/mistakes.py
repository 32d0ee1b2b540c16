import numpy as np
from fine_tuning import add_words, fine_tune, forgetting, loss, loss_gradients, update

from autograder import mistake


@mistake("add_words", hint="Each new vector repeats one overall mean. Average over the words only, entry by entry.")
def grand_mean(model, n_new):
    grown, size = add_words(model, n_new), len(model["bias"])
    grown["embedding"][size:] = model["embedding"].mean()
    grown["output"][:, size:] = model["output"].mean()
    return grown


@mistake("add_words", hint="The model can read the new words, but not predict them. Its output and bias must grow too.")
def embedding_only(model, n_new):
    return {**model, "embedding": add_words(model, n_new)["embedding"]}


@mistake("update", hint="You change the caller's model. Unlike R, Python does not copy arguments: build a new dict.")
def in_place(model, gradients, rate, frozen=()):
    model.update(update(model, gradients, rate, frozen))
    return model


@mistake("update", hint="The frozen arrays are missing from your result. They stay in the model, unchanged.")
def frozen_dropped(model, gradients, rate, frozen=()):
    return {name: value for name, value in update(model, gradients, rate, frozen).items() if name not in frozen}


@mistake("fine_tune", hint="You return the last model. Keep the one with the lowest validation loss.")
def last_model(model, train, validation, rate, n_steps, frozen=()):
    _, losses = fine_tune(model, train, validation, rate, n_steps, frozen)
    for _ in range(n_steps):
        model = update(model, loss_gradients(model, train), rate, frozen)
    return model, losses


@mistake(
    "fine_tune", hint="You measure the loss on the training data, which hides overfitting. Use the validation data."
)
def judged_on_training_data(model, train, validation, rate, n_steps, frozen=()):
    return fine_tune(model, train, train, rate, n_steps, frozen)


@mistake("fine_tune", hint="Frozen arrays move during your training. Pass `frozen` on to each update.")
def frozen_not_passed_on(model, train, validation, rate, n_steps, frozen=()):
    return fine_tune(model, train, validation, rate, n_steps)


@mistake("fine_tune", hint="You take one step too few. Unlike R's 1:n, Python's range(1, n) stops before n.")
def one_step_short(model, train, validation, rate, n_steps, frozen=()):
    return fine_tune(model, train, validation, rate, n_steps - 1, frozen)


@mistake("forgetting", hint="This is the rise in the loss. Compare perplexities, which are exponentials of losses.")
def loss_for_perplexity(before, after, old_data):
    return 100 * (loss(after, old_data) / loss(before, old_data) - 1)


@mistake("forgetting", hint="You return a fraction. The answer is in percent, so a doubling is 100.")
def fraction_for_percent(before, after, old_data):
    return forgetting(before, after, old_data) / 100


@mistake(
    "with_replay", hint="Some old examples come twice. Unlike R's sample, numpy draws with replacement by default."
)
def with_replacement(new_data, old_data, n_old, rng):
    rows = rng.choice(len(old_data[1]), size=n_old)
    return tuple(np.concatenate([new, old[rows]]) for new, old in zip(new_data, old_data))


@mistake(
    "with_replay", hint="You draw contexts and targets separately, so they no longer match. Draw row numbers once."
)
def drawn_separately(new_data, old_data, n_old, rng):
    return tuple(np.concatenate([new, rng.choice(old, n_old, replace=False)]) for new, old in zip(new_data, old_data))


@mistake("question_1", hint="That is the rise of the loss. Perplexity is e to the power of the loss.")
def rise_of_the_loss():
    return 25


@mistake("question_1", hint="That is the new perplexity as a percentage of the old one. How much of it is the rise?")
def ratio_for_rise():
    return 165


@mistake(
    "question_1", hint="A gap in logarithms is close to a percentage only when it is small. Work out both perplexities."
)
def gap_as_percentage():
    return 50


@mistake("question_1", hint="That is the rise as a fraction. The question asks for percent.")
def as_a_fraction():
    return 0.65


@mistake(
    "question_2",
    hint="After a while the model only learns its training examples by heart. Judge it on data that it did not"
    " train on.",
)
def question_2_a():
    return "a"


@mistake(
    "question_2",
    hint="It has also learned nothing of the new subject, and the validation loss shows that training helped at first.",
)
def question_2_c():
    return "c"


@mistake(
    "question_2",
    hint="Two losses can be close and both be high. What counts is how well the model does on unseen examples.",
)
def question_2_d():
    return "d"
