import json
import re

import prompting as right

from autograder import mistake


@mistake(
    "system_prompt",
    hint="In Python, labels[-1] is the last label. It does not drop the first, as it would in R.",
    only="python",
)
def negative_index_as_in_r(labels, step_by_step=False):
    return right.system_prompt([*labels[-1], labels[-1]], step_by_step)


@mistake("system_prompt", hint='The last two labels are joined by " or ", with no comma.')
def commas_only(labels, step_by_step=False):
    return right.system_prompt(labels, step_by_step).replace(" or ", ", ")


@mistake("build_messages", hint='An example\'s label is what the model should have said, so its role is "assistant".')
def labels_from_the_user(system, examples, text):
    first, *rest = right.build_messages(system, examples, text)
    return [first, *(message | {"role": "user"} for message in rest)]


@mistake(
    "build_messages",
    hint={
        "python": "The first example is missing: Python counts from 0.",
        "r": "The first example is missing.",
    },
)
def counts_from_one(system, examples, text):
    return right.build_messages(system, examples[1:], text)


@mistake("read_reply", hint="The pieces carry their own spaces. Join them with nothing in between.")
def joins_with_spaces(body):
    right.read_reply(body)
    return " ".join(json.loads(line)["message"]["content"] for line in body.split("\n") if line)


@mistake("read_reply", hint="A streamed body is not one JSON object but one on each line. Read it line by line.")
def one_object(body):
    return right.read_reply(json.dumps(json.loads(body)))


@mistake("parse_label", hint="Take the last label in the reply: earlier ones may be part of the reasoning.")
def first_label(reply, labels):
    return next((word for word in re.findall("[a-z]+", reply.lower()) if word in labels), None)


@mistake("parse_label", hint="Splitting at spaces leaves quotes and full stops on the words. Pick out runs of letters.")
def splits_at_spaces(reply, labels):
    return right.parse_label(" ".join(word for word in reply.split() if word.isalpha()), labels)


@mistake("parse_label", hint='A label straight after "not" is the one that the model rejects.')
def ignores_not(reply, labels):
    return right.parse_label(re.sub(r"(?i)\bnot\b", "", reply), labels)


@mistake("classify", hint='Ollama ignores a temperature at the top of the request. It belongs inside "options".')
def temperature_at_top(messages, labels, model, send=right.post, attempts=2):
    def moved(request):
        return send({"model": model, "messages": request["messages"], "stream": False, "temperature": 0})

    return right.classify(messages, labels, model, moved, attempts)


@mistake(
    "classify", hint="Unlike in R, appending to a list changes it for the caller too. Work on a copy.", only="python"
)
def changes_the_list(messages, labels, model, send=right.post, attempts=2):
    for _ in range(attempts):
        reply = right.read_reply(
            send({"model": model, "messages": messages, "stream": False, "options": {"temperature": 0}})
        )
        if label := right.parse_label(reply, labels):
            return label
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": right.REMINDER}]
    return None


@mistake("question_1", hint="That is the first request. The second one adds to it.")
def first_request():
    return 8


@mistake(
    "question_1", hint="The model remembers nothing, so its own reply has to be sent back too, before the reminder."
)
def reply_left_out():
    return 9


@mistake("question_1", hint="Each example takes two messages: one from the user, and one from the assistant.")
def one_message_each():
    return 7


@mistake("question_1", hint="The model remembers nothing, so the reminder alone would mean nothing to it.")
def reminder_only():
    return 1


@mistake("question_2", hint="That would be fine-tuning. Answering a prompt takes no step of gradient descent.")
def question_2_b():
    return "b"


@mistake(
    "question_2",
    hint="Answering a prompt only runs the model forwards. The next request knows nothing of these examples.",
)
def question_2_c():
    return "c"


@mistake("question_2", hint="The temperature is a setting of the request. The messages do not change it.")
def question_2_d():
    return "d"
