title: Golden
seed: 8041755501
assignments:
  - id: interest
    title: Compound interest
    questions:
      - {id: why, title: Why, prompt: "Why does interest compound?", rubric: {Explains: 5}}
      - {id: style, title: Style, rubric: {Clear: 2}}
