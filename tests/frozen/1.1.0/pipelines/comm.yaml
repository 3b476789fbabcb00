description: Write Ascend communication times, bandwidths and links, as `msprof --analyze` does.

params:
  paths:
    type: paths
    positional: true
    required: true
    aliases: [--output, --dir, -dir, --collection-dir]
    help: The input; a PROF_* or *_ascend_pt folder, a parent of several, or a file out of one.
  rule:
    default: [communication, communication_matrix]
    aliases: [-r]
    help: Which analyses to write, separated by commas.
  type:
    default: text
    choices: [text, db]
    help: text writes JSON and the database; db only the database.
  clear:
    default: false
    help: After success, remove the profile's sqlite folders; also --clear=on or --clear=off.
  analyze:
    choices: ["on"]
    help: Accepted for msprof's sake; it changes nothing.
  plane_rule:
    default: current
    choices: [current, legacy]
    help: Which plane gives an op its times; legacy is msprof's choice until 2024.
  output_dir:
    help: Also write a report and its tables into this folder.
  top_n:
    type: count
    default: 20
    help: Rows per table in the report; 0 shows all.

input:
  use: msprof
  path: ${paths}
  spans: false

mappers:
  - {use: comm-ops, plane_rule: "${plane_rule}", stored: never, unless: output_dir}
  - {use: comm-ops, plane_rule: "${plane_rule}", stored: fallback, when: output_dir}

analyzers:
  - {use: comm, title: Communication Analysis}
  - {use: rules, optional: true, when: profile}

emitters:
  - use: comm-files
    rule: ${rule}
    type: ${type}
    plane_rule: ${plane_rule}
    clear: ${clear}
    fallback: ${output_dir}
    named: ${paths}
  - {use: csv, when: output_dir}
  - {use: json, when: output_dir}
  - {use: markdown, top_n: "${top_n}", when: output_dir}
  - {use: html, top_n: "${top_n}", when: output_dir}
  - {use: png, top_n: "${top_n}", when: output_dir, optional: true}
