description: List, show, draft and check operator profiles.

params:
  action:
    positional: true
    required: true
    choices: [list, show, new, coverage]
    help: >-
      list; show NAME, to check a profile and print it with all that it inherits; new TRACE, to
      print a draft; or coverage TRACE, to see what each pattern matches.
  target:
    positional: true
    help: For show, the profile, by name or as a file. For new and coverage, the trace.
  more:
    type: paths
    positional: true
    help: Further traces.
  profile:
    help: For coverage, the profile to check. For new, the profile that the draft extends.

input:
  - {use: auto, path: ["${target}", "${more}"], when: "action=new,coverage"}
  - {use: auto, optional: true, when: action=show}

mappers:
  - {use: phase-map, profile: generic, when: action=new}
  - {use: phase-map, profile: "${profile}", allow_unmapped: true, when: action=coverage}
  - {use: phase-map, profile: "${target}", when: action=show}
  - {use: core-group, when: "action=new,show"}
  - {use: device-tasks, when: action=show}

analyzers:
  - {use: profile-survey, extends: "${profile}", when: action=new}
  - {use: pattern-coverage, when: action=coverage}
  # With no trace to read, these only check their keys of the profile.
  - {use: [union, overlap, bubble, fused-deep-moe], when: action=show}
  - {use: [wait-graph, rules], optional: true, when: action=show}

emitters:
  - use: profiles
    action: ${action}
    name: ${target}
    profile: ${profile}
    json: ${json}
