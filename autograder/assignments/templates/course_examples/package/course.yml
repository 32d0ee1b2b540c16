title: My course
timezone: UTC        # such as Europe/Amsterdam
seed: SEED   # decides the hidden checks' random inputs; never hand it out
# roster: roster.csv   # columns id, name, email; without it, folder names are the ids

assignments:
  - id: prices       # the folder solutions/prices
    title: Prices and real wages
    # due: 2027-05-27 23:59
    files: [econ/*.py]       # what students write
    given: [helpers.py]      # what they get and do not change
    collect: [basket.csv]    # what they hand in beside their code
