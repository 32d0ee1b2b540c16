title: A simulated term
timezone: Europe/Amsterdam
seed: 5120937741
roster: roster.csv
late: {grace_minutes: 15, penalty: 10, per: day, cap: 50}
slip_days: 1

assignments:
  - id: interest
    title: Compound interest
    due: 2025-11-06 23:59
    questions:
      - id: why
        title: Why it speeds up
        prompt: Why does a deposit grow faster each year?
        rubric: {Names interest on interest: 2, Gives an example: 1}
      - id: style
        title: Readable code
        rubric: {Clear names: 1, No repetition: 1}
  - id: savings
    title: Savings
    due: 2025-11-20 23:59
    late: {penalty: 20, per: day, cutoff_days: 4}

final:
  categories:
    homework: {weight: 60}
    exam: {weight: 40, file: exam.csv, column: Exam, max: 100}
  scale: dutch
