# What files seem to be. The first entry that fits counts. It fits when each of these keys that it
# has holds, by one of its values, for the first 4 KiB after gzip or zstd are undone:
#   name (a glob), starts, starts_hex, contains, form (text or table).

# Made from other profiles. A search through a folder takes these only when it finds nothing else.
derived:
  - starts: "[\n{"  # `moeflow merge` of version 1.0, which numbers the processes from here
    contains: ['"pid":10000000,', '"pid": 10000000,', '"pid":10000000}', '"pid": 10000000}']
  - {contains: '"moeflow_merge"'}

# For the error about a file that no input reads; `hint` may hold {path}. Without `what`, the input's
# own account stands. `is_guess` marks a kind so wide that only an input's last resort gives way to
# it; with `keeps_cause` the input's account follows. `is_read_whole` marks one that an input may still
# know when all of a pipe has come.
unread:
  - starts: SQLite format 3
    is_read_whole: true
    is_guess: true
    what: an SQLite database, but it has no tables that this command knows, or is damaged
    hint: >-
      `moeflow analyze` reads the databases of the Ascend profilers, of rocprofv3 and of
      `nsys export --type sqlite`
  - &nsys
    name: ["*.nsys-rep", "*.qdrep", "*.qdstrm"]
    what: a report of Nsight Systems, which only nsys can read
    hint: "export it, and give moeflow the result: nsys export --type sqlite {path}"
  - {<<: *nsys, name: null, starts: NVIDIA Tegra Profiler Report}
  - &ncu
    name: ["*.ncu-rep", "*.nsight-cuprof-report"]
    what: a report of Nsight Compute, which only ncu can read
    hint: "export it, and give moeflow the result: ncu --import {path} --csv > kernels-ncu.csv"
  - {<<: *ncu, name: null, starts_hex: 4e 56 52 00}
  - &xplane
    name: "*.xplane.pb"
    what: an XPlane protobuf of the JAX or TensorFlow profiler, which is not supported
    hint: give the *.trace.json.gz that the profiler writes beside it
  - {<<: *xplane, name: null, starts_hex: 0a, contains: ["/host:CPU", "/host:metadata", "/device:GPU:", "/device:TPU:"]}
  - &perfetto
    name: ["*.pftrace", "*.perfetto-trace", "*.perfetto_trace", "*.perfetto"]
    starts_hex: 0a
    what: a Perfetto protobuf trace, which is not supported
    hint: "convert it with Perfetto's tool, and give moeflow the result: traceconv json {path} trace.json"
  - form: table
    contains: ["Allocation Time(us)", "Total Allocated(", "Total Reserved(", "memory(KB)", "Memory(KB)", "Memory(Byte)"]
    what: a table of memory use, which is not supported
    hint: moeflow analyzes time; name the profile's folder, its timeline or its list of kernels
  - starts_hex: ["80 02", "80 03", "80 04", "80 05"]
    what: a Python pickle, such as a memory snapshot, which is not supported
    hint: moeflow analyzes time; give it a trace from export_chrome_trace()
  - starts_hex: [52 61 72 21]
    what: a RAR archive, which is not supported
    hint: unpack it first
  - {starts: ["[", "{", "\uFEFF[", "\uFEFF{", " ", "\n[", "\n{", "\r\n"], form: text}
  - {starts_hex: [ff fe 5b, ff fe 7b, fe ff 00 5b, fe ff 00 7b]}
  - form: table
    is_guess: true
    what: a CSV table, but no input of this command knows its columns
    hint: give the file as the profiler wrote it, with its header row; `moeflow plugins list` names the inputs
  - form: text
    is_guess: true
    keeps_cause: true
    what: plain text in no format that this command knows
    hint: "`moeflow plugins list` names the inputs"
  - starts_hex: 0a
    what: a protobuf, such as a Perfetto trace, which is not supported
    hint: "convert a Perfetto trace, and give moeflow the result: traceconv json {path} trace.json"
  - is_guess: true
    what: a binary file in no format that this command knows
    hint: "`moeflow plugins list` names the inputs"
