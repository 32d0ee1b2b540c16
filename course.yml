title: Introduction to LLMs
timezone: Europe/Amsterdam
# Decides the hidden checks' inputs. Choose your own before you teach with this course.
seed: 7310958264419073

late: {grace_minutes: 15, penalty: 10, per: day, cap: 50, cutoff_days: 7}
slip_days: 2

final:
  scale: dutch
  categories:
    assignments: {weight: 100, drop_lowest: 2}

# A week of practice, and then two a week. Each needs only those above it.
assignments:
  - id: first_steps
    title: "Week zero: from R to Python"
    graded: false
    limits: {seconds: 3}
  - id: next_word
    title: Predicting the next word by counting
    due: 2027-04-29 23:59
    limits: {seconds: 3}
  - id: tokenization
    title: "Tokenization: from text to numbers"
    due: 2027-04-29 23:59
    limits: {seconds: 3}
    forbid: [tokenizers, transformers, tiktoken, sentencepiece]
  - id: embeddings
    title: Word embeddings and cosine similarity
    due: 2027-05-06 23:59
    limits: {seconds: 3}
    forbid:
      - torch.cosine_similarity
      - scipy.spatial.distance
      - sklearn
      - gensim
      - lsa::cosine
      - coop::cosine
      - proxy::simil
      - text2vec::sim2
  - id: neural_network
    title: A neural network from its parts
    due: 2027-05-06 23:59
    forbid: [torch, sklearn, scipy.special.expit, stats::plogis, library(keras), library(nnet), library(neuralnet)]
  - id: cross_entropy
    title: Softmax and cross-entropy loss
    due: 2027-05-13 23:59
    limits: {seconds: 3}
    forbid:
      - scipy.special.softmax
      - scipy.special.log_softmax
      - torch.softmax
      - torch.log_softmax
      - torch.nn.functional.cross_entropy
      - torch.nn.functional.nll_loss
      - torch.nn.Softmax
      - torch.nn.LogSoftmax
      - torch.nn.CrossEntropyLoss
      - torch.nn.NLLLoss
      - sklearn.metrics.log_loss
  - id: temperature
    title: Temperature and sampling
    due: 2027-05-13 23:59
  - id: gradient_descent
    title: Gradient descent and Adam
    due: 2027-05-20 23:59
    forbid:
      - scipy.optimize
      - torch
      - sklearn
      - stats::optim
      - stats::optimize
      - stats::optimise
      - stats::nlm
      - stats::nlminb
      - stats::numericDeriv
      - library(numDeriv)
  - id: backpropagation
    title: Backpropagation
    due: 2027-05-20 23:59
    forbid: [torch, jax, tensorflow, autograd, stats::deriv, stats::numericDeriv, library(numDeriv)]
  - id: word2vec
    title: "Word2Vec: learning word vectors"
    due: 2027-05-27 23:59
    limits: {seconds: 20}
    forbid: [gensim, fasttext, word2vec::word2vec, library(text2vec)]
  - id: attention
    title: Scaled dot-product attention
    due: 2027-05-27 23:59
    limits: {seconds: 3}
    forbid:
      - torch.nn.functional.scaled_dot_product_attention
      - torch.nn.functional.multi_head_attention_forward
      - torch.nn.MultiheadAttention
  - id: multi_head
    title: Multi-head attention
    due: 2027-06-03 23:59
    forbid:
      - torch.nn.functional.scaled_dot_product_attention
      - torch.nn.functional.multi_head_attention_forward
      - torch.nn.MultiheadAttention
  - id: positional_encoding
    title: Positional encoding
    due: 2027-06-03 23:59
    limits: {seconds: 3}
  - id: transformer
    title: A transformer's forward pass
    due: 2027-06-10 23:59
    forbid:
      - torch.layer_norm
      - torch.nn.LayerNorm
      - torch.nn.functional.scaled_dot_product_attention
      - torch.nn.functional.multi_head_attention_forward
      - torch.nn.MultiheadAttention
      - torch.nn.Transformer
      - torch.nn.TransformerEncoder
      - torch.nn.TransformerEncoderLayer
      - torch.nn.TransformerDecoder
      - torch.nn.TransformerDecoderLayer
      - transformers
      - torch::nnf_layer_norm
      - torch::nn_layer_norm
      - torch::nn_multihead_attention
  - id: scaling
    title: Parameter counts and scaling laws
    due: 2027-06-10 23:59
    limits: {seconds: 3}
  - id: training_data
    title: Cleaning training data
    due: 2027-06-17 23:59
    limits: {seconds: 3}
  - id: fine_tuning
    title: Fine-tuning and forgetting
    due: 2027-06-17 23:59
  - id: rlhf
    title: Learning from human feedback
    due: 2027-06-24 23:59
    forbid: [torch, sklearn, scipy.stats.entropy, scipy.special.rel_entr, scipy.special.kl_div]
  - id: real_gpt
    title: Run a real GPT
    due: 2027-06-24 23:59
    forbid:
      - transformers
      - torch.layer_norm
      - torch.nn.LayerNorm
      - torch.nn.functional.gelu
      - torch.nn.GELU
      - torch.nn.functional.scaled_dot_product_attention
      - torch.nn.MultiheadAttention
  - id: prompting
    title: Prompting from code
    due: 2027-07-01 23:59
    forbid: [ollama, openai, library(ellmer), library(ollamar), library(rollama)]
  - id: responsible_use
    title: "Responsible use: unsupported claims and bias"
    due: 2027-07-01 23:59
    limits: {seconds: 3}
    forbid: [scipy.stats.permutation_test]
    questions:
      - id: limits
        title: Limits
        prompt: >-
          A colleague wants a model to summarise central bank reports, and to trust every claim that your audit does
          not flag. Give one false claim that would pass the audit, explain why a model that predicts the next word can
          produce it, and propose a better safeguard. Use at most 200 words.
        rubric:
          Gives a false claim that the audit would pass: 1
          Explains it by likely rather than true continuations: 1
          Proposes a safeguard that would catch it: 1
      - id: emergence
        title: Emergence
        prompt: >-
          Loss falls smoothly as models grow, yet some skills seem to appear all at once. Say what emergence means, with
          an example. Then suppose that each digit of a ten-digit sum is right with probability p, and use that to show
          how the choice of measure can make a smooth gain look sudden. Use at most 200 words.
        rubric:
          Defines emergence, with an example: 1
          Shows that the chance of a wholly right answer stays near zero and then climbs steeply: 1
          Names a measure that would tell a real jump from an apparent one: 1
      - id: ethics
        title: Ethics
        prompt: >-
          A bank plans to let a model screen loan applications, and your bias probe finds no significant gap. Advise the
          bank. What does that result not show, what other harm should it weigh, and what should applicants be told? Use
          at most 250 words.
        rubric:
          Explains why no significant gap is no proof of fairness: 2
          Weighs another harm, such as to privacy, jobs or energy use: 1
          Says what applicants should be told, and who is accountable: 1
