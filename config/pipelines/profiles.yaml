description: List, show, draft and check operator profiles.

params:
  action:
    positional: true
    required: true
    choices: [list, show, new, coverage]
    help: >-
      list; show NAME, with all that it inherits; new TRACE, to print a draft; or coverage TRACE,
      to see what each pattern matches.
  operands:
    type: paths
    positional: true
    help: The profile for show; the traces for new and coverage.
  profile:
    help: For coverage, the profile to check. For new, the profile that the draft extends.

input:
  - {use: auto, path: "${operands}", when: "action=new,coverage"}

mappers:
  - {use: phase-map, profile: generic, when: action=new}
  - {use: core-group, when: action=new}
  - {use: phase-map, profile: "${profile}", allow_unmapped: true, when: action=coverage}

analyzers:
  - {use: pattern-coverage, when: action=coverage}

emitters:
  - {use: profile-list, json: "${json}", when: action=list}
  - {use: profile-show, name: "${operands}", profile: "${profile}", when: action=show}
  - {use: profile-draft, extends: "${profile}", when: action=new}
  - {use: coverage-report, json: "${json}", when: action=coverage}
