title: My course
timezone: UTC        # such as Europe/Amsterdam
seed: SEED   # decides the hidden checks' random inputs; never hand it out
# roster: roster.csv   # columns id, name, email; without it, folder names are the ids

assignments:
  - id: growth          # the folder solutions/growth
    title: Growth rates
    # due: 2027-05-27 23:59
