description: Merge the timelines of many ranks into one file for Perfetto.

params:
  input:
    type: paths
    positional: true
    required: true
    aliases: [-i]
    help: The folder that holds every rank's data, or the traces themselves.
  type:
    choices: [pytorch, e2e, custom]
    help: >-
      pytorch takes each rank's trace_view.json, e2e its msprof timeline, and custom every trace
      file in the folder. Detected when absent.
  output:
    type: path
    aliases: [-o]
    help: The file or folder to write; a name that ends in .gz is compressed (default ./merged.json).
  rank:
    aliases: [--ranks]
    help: The ranks to take, such as 0,2,4-7 (default all).
  items:
    help: The processes to take, such as "CANN,Ascend Hardware" or "GPU 0" (default all).
  steps:
    aliases: [--step]
    help: Cut each rank to these profiler steps, such as 12 or 12-14.
  window:
    help: Cut to FROM:TO, counted from the first event of the merged ranks, such as 20ms:1.5s.
  align:
    default: false
    help: Align the ranks' clocks on the ends of their collectives.
  offsets:
    aliases: [--offset]
    help: Add a time to some ranks' clocks, such as 1=250us,8-15=-1.2ms.
  common_origin:
    default: false
    aliases: [--origin]
    help: Count all times from the first event, so that viewers keep their nanoseconds.
  group_by:
    choices: [rank, layer]
    default: rank
    help: Show each rank's processes together, or like processes of all ranks together.

input:
  use: timelines
  path: ${input}
  type: ${type}

emitters:
  - use: merge
    file: ${output}
    folder: ${output_dir}
    rank: ${rank}
    items: ${items}
    steps: ${steps}
    window: ${window}
    align: ${align}
    offsets: ${offsets}
    common_origin: ${common_origin}
    group_by: ${group_by}
