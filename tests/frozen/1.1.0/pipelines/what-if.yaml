description: Replay a profile with some durations changed, and print the step time before and after.

params:
  paths:
    type: paths
    positional: true
    required: true
    help: The timelines of one job, or a folder that holds them.
  scale:
    type: list
    required_unless: like_peers
    help: >-
      SELECTOR:FACTOR multiplies durations, and may be repeated. A selector joins rank=, stage=,
      cause=, detail= and name= (a pattern) with commas, as in rank=3,stage=expert_matmul:0.5.
  like_peers:
    type: list
    help: Give this rank its peers' times; may be repeated.
  profile:
    help: A profile, as a name or a file, for kernels and causes that the shipped ones do not know.
  steps:
    help: Keep these steps, such as 3 or 0,2,4-7.
  window:
    help: Keep what starts in FROM:TO, counted from the start of each trace, such as 20ms:1.5s.
  rank:
    help: Keep these ranks, such as 3 or 0,2,4-7.
  only:
    choices: [prefill, decode, mixed]
    help: Keep the serving steps of this mode.

input:
  use: auto
  path: ${paths}

mappers:
  - {use: phase-map, profile: "${profile}", allow_unmapped: true, when: profile}
  - {use: select, steps: "${steps}", window: "${window}", rank: "${rank}", only: "${only}"}

analyzers:
  - {use: kernels, optional: true}
  - {use: collectives, optional: true}
  - {use: task-graph, scale: "${scale}", optional: true}
  - {use: wait-graph, scale: "${scale}", like_peers: "${like_peers}"}

emitters:
  - csv
  - json
