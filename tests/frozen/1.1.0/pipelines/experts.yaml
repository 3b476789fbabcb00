description: Find the hot experts in recorded loads, and write a placement that balances the ranks.

params:
  paths:
    type: paths
    positional: true
    required: true
    help: Expert loads, oldest first; optionally the present placement, and profiles of the job.
  ranks:
    type: count
    help: The ranks that hold the experts; the default is what the files say.
  slots:
    type: count
    help: The expert slots of a layer, over all ranks; the default adds no copies.
  placement:
    type: path
    help: The present placement, from which few experts are moved; it may also be among the paths.
  nodes:
    type: count
    help: Keep each group of experts within one of so many nodes.
  groups:
    type: count
    default: 8
    help: With --nodes, the groups of the model's router (n_group).
  held_out:
    type: count
    help: So many of the last loads only test the plan; the default is a quarter, and one of two.
  only:
    choices: [prefill, decode]
    help: Where the loads have phases, plan for this one; the default is decode.
  tolerance:
    type: real
    default: 0.3%
    help: With a present placement, how much busier the busiest rank may be for fewer moves.
  dense_layers:
    type: count
    default: 0
    help: Put so many layers without experts before a load that leaves them out.
  top_n:
    type: count
    default: 20
    help: Rows per table in the reports; 0 shows all.

input:
  use: auto
  path: ["${paths}", "${placement}"]
  expects_experts: true

analyzers:
  - use: placement
    required: true
    ranks: ${ranks}
    slots: ${slots}
    nodes: ${nodes}
    groups: ${groups}
    held_out: ${held_out}
    phase: ${only}
    tolerance: ${tolerance}
    dense_layers: ${dense_layers}
  - {use: wait-graph, optional: true}
  - {use: experts, title: Expert Placement}
  - {use: rules, optional: true, when: profile}

emitters:
  - {use: csv, instances: false}
  - json
  - {use: markdown, top_n: "${top_n}"}
  - {use: html, top_n: "${top_n}"}
  - {use: png, top_n: "${top_n}", optional: true}
