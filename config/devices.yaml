# The peaks that `moeflow kernels` rates kernels against. docs/kernels.md explains the keys, and
# --devices FILE adds devices in the same form.
#
# Peaks are dense TFLOP/s (TOP/s for int8), and bandwidth is GB/s. Names match whatever their
# letter case, punctuation and vendor.

sources:
  runtime: hicann/runtime @681ef761, platform_config/cann/Ascend*.ini
  msopprof: Ascend/msopprof @d6c29dfa, data_visualize_const.h
  msmodeling: Ascend/msmodeling @84fec853, tensor_cast/device.py
  msprof-analyze: Ascend/msprof-analyze @8399c1cd, chip_peak_flops.py
  ml-engineering: stas00/ml-engineering @744d01e1, compute/accelerator
  aiconfigurator: ai-dynamo/aiconfigurator @095f58a5, systems/*.yaml
  infersim: alibaba/InferSim @f2293dab, hardware/gpu.py
  musa-tutorial: MooreThreads/musa-profiling-tutorial @70fdf4b9
  second-hand: the vendor's figures, quoted by a third party
  capture: a public capture of this device
  recalled: the vendor's data sheet, not checked against a copy

# Operations of one Ascend cube core in one cycle. A chip that is not listed gets its peaks from
# these when its profile states its cores and its clock.
cube: &cube {fp16: 8192, bf16: 8192, int8: 16384, fp32: 2048}

# Where a capture fits several devices, the report names them all and takes the first; if their
# bandwidths differ much, it concludes only what holds for both.
# The 910B chips also exist with a slower memory (1250 to 1340 GB/s), which no capture reveals.
devices:
  - name: 910B1
    cores: 24
    clock_mhz: 1850
    per_cycle: *cube
    bandwidth: 1800
    unconfirmed: [fp32]
    sources: [runtime, msopprof, msprof-analyze]
  - name: 910B2
    cores: 24
    clock_mhz: 1800
    per_cycle: *cube
    peaks: {vector_fp16: 22, vector_fp32: 11}
    bandwidth: 1750
    unconfirmed: &a2_unconfirmed [fp32, vector_fp16, vector_fp32]
    sources: &a2_sources [runtime, msopprof, msprof-analyze, msmodeling]
  - name: 910B3
    cores: 20
    clock_mhz: 1800
    per_cycle: *cube
    peaks: {vector_fp16: 18, vector_fp32: 9}
    bandwidth: 1750
    unconfirmed: *a2_unconfirmed
    sources: *a2_sources
  - name: 910B4
    aliases: [910B4-1]
    cores: 20
    clock_mhz: 1650 # as captured; the runtime's table has 1500
    per_cycle: *cube
    peaks: {vector_fp16: 16, vector_fp32: 8}
    bandwidth: 800
    unconfirmed: *a2_unconfirmed
    sources: [msopprof, msprof-analyze, msmodeling, capture]

  # A3: one die, of which a package has two.
  - &a3
    name: "910_9391"
    aliases: ["910_9392", 910C, A3]
    cores: 24
    clock_mhz: 1850
    per_cycle: *cube
    bandwidth: 1759
    unconfirmed: [fp32]
    sources: [runtime, msmodeling]
  - {<<: *a3, name: "910_9381", aliases: ["910_9382"], clock_mhz: 1800}
  - {<<: *a3, name: "910_9372", aliases: [], cores: 20, clock_mhz: 1800}
  - {<<: *a3, name: "910_9362", aliases: [], cores: 20, clock_mhz: 1500}
  - {<<: *a3, name: A3 (20 cores), aliases: [], cores: 20, clock_mhz: 1650,
     sources: [msmodeling, capture]}

  - name: 950DT
    peaks: {fp16: 486, bf16: 486, fp8: 919, fp4: 1783}
    bandwidth: 4000
    unconfirmed: [all]
    sources: [msmodeling]
  - name: Atlas 350
    peaks: {fp16: 378, bf16: 378, fp8: 756, fp4: 1512}
    bandwidth: 1539
    unconfirmed: [all]
    sources: [msmodeling]

  - name: 310P3
    aliases: [310P, Atlas 300I Pro]
    cores: 8
    clock_mhz: 1060
    per_cycle: {fp16: 8192, int8: 16384}
    bandwidth: 204.8
    unconfirmed: [bandwidth]
    sources: [runtime, second-hand]

  # On GPUs, fp32 is the peak without tensor cores, and `cores` counts SMs, CUs or MPs. A device whose
  # name is missing or unknown is recognised by its `cores` and its `memory_gib`.
  - name: V100
    aliases: [V100-SXM2-16GB, V100-SXM2-32GB, V100-PCIE-16GB, V100-PCIE-32GB]
    cores: 80
    peaks: {fp32: 15.7, fp16: 125}
    bandwidth: 900
    unconfirmed: [all]
    sources: [recalled]
  - &a100
    name: A100 SXM 80GB
    aliases: [A100, A100 SXM, A100 80GB, A100-SXM4-80GB]
    cores: 108
    memory_gib: 80
    peaks: &ampere {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312, int8: 624}
    bandwidth: 2039
    unconfirmed: [cores]
    sources: [ml-engineering, aiconfigurator]
  - {<<: *a100, name: A100 PCIe 80GB, aliases: [A100 PCIe, A100 80GB PCIe], bandwidth: 1940,
     sources: [ml-engineering]}
  - {<<: *a100, name: A100 40GB, aliases: [A100-SXM4-40GB, A100-PCIE-40GB], memory_gib: 40,
     bandwidth: 1555, unconfirmed: [bandwidth], sources: [ml-engineering, recalled]}
  - name: A800
    aliases: [A800-SXM4-80GB, A800 80GB, A800 80GB PCIe]
    cores: 108
    peaks: *ampere
    bandwidth: 2039
    unconfirmed: [all]
    sources: [recalled]
  - name: L40S
    cores: 142
    peaks: {fp32: 91.6, tf32: 183, fp16: 362, bf16: 362, fp8: 733, int8: 733}
    bandwidth: 864
    sources: [ml-engineering, aiconfigurator]
  - name: H100 SXM
    aliases: [H100, H100 SXM5, H100 80GB HBM3]
    cores: 132
    memory_gib: 80
    peaks: &hopper {fp32: 67, tf32: 494.5, fp16: 989, bf16: 989, fp8: 1979, int8: 1979}
    bandwidth: 3350
    sources: [ml-engineering, aiconfigurator]
  - name: H100 PCIe
    cores: 114
    memory_gib: 80
    peaks: {fp32: 51, tf32: 378, fp16: 756, bf16: 756, fp8: 1513, int8: 1513}
    bandwidth: 2039
    sources: [ml-engineering, capture]
  - name: H100 NVL
    cores: 132
    peaks: {fp32: 60, tf32: 417.5, fp16: 835.5, bf16: 835.5, fp8: 1670.5, int8: 1670.5}
    bandwidth: 3900
    unconfirmed: [all]
    sources: [recalled]
  - &h200
    name: H200 SXM
    aliases: [H200]
    cores: 132
    memory_gib: 141
    peaks: *hopper
    bandwidth: 4800
    unconfirmed: [cores]
    sources: [ml-engineering, aiconfigurator]
  - {<<: *h200, name: GH200 141GB, aliases: [GH200 144G HBM3e], sources: [ml-engineering]}
  - {<<: *h200, name: GH200 96GB, aliases: [GH200, GH200 480GB, GH200 120GB], memory_gib: 96,
     bandwidth: 4000, sources: [ml-engineering]}
  - {<<: *h200, name: H800, aliases: [H800 SXM], memory_gib: 80, bandwidth: 3350,
     sources: [aiconfigurator, capture]}
  - &h20
    name: H20
    cores: 78
    memory_gib: 96
    peaks: {fp32: 44, tf32: 74, fp16: 148, bf16: 148, fp8: 296, int8: 296}
    bandwidth: 4000
    unconfirmed: [all]
    sources: [aiconfigurator, infersim]
  - {<<: *h20, name: H20-3e, memory_gib: 141, bandwidth: 4917, sources: [aiconfigurator]}

  # Where the sources disagree (7700 or 8000 GB/s; 12600 or 14000 in fp4), the larger figure stands.
  - &b200
    name: B200
    cores: 148
    peaks: {fp32: 80, tf32: 1125, fp16: 2250, bf16: 2250, fp8: 4500, int8: 4500, fp4: 9000}
    bandwidth: 8000
    unconfirmed: [bandwidth]
    sources: [ml-engineering, aiconfigurator]
  - name: GB200
    peaks: {fp32: 80, tf32: 1250, fp16: 2500, bf16: 2500, fp8: 5000, int8: 5000, fp4: 10000}
    bandwidth: 8000
    sources: [ml-engineering, aiconfigurator]
  - <<: *b200
    name: B300
    aliases: [B300 SXM6 AC]
    peaks: {fp32: 80, tf32: 1125, fp16: 2250, bf16: 2250, fp8: 4500, fp4: 14000}
    unconfirmed: [cores, bandwidth, fp4]
  - name: GB300
    peaks: {fp32: 80, tf32: 1250, fp16: 2500, bf16: 2500, fp8: 5000, fp4: 15000}
    bandwidth: 8000
    sources: [ml-engineering, aiconfigurator]

  - name: MI250 (one die) # software sees each of the two dies as a device
    aliases: [MI250]
    cores: 104
    memory_gib: 64
    peaks: {fp32: 45.3, fp16: 181, bf16: 181, int8: 181}
    bandwidth: 1638
    unconfirmed: [all]
    sources: [ml-engineering, recalled]
  - &mi300
    name: MI300X
    aliases: [MI300X OAM, MI300X VF, MI300X HF]
    cores: 304
    memory_gib: 192
    peaks: {fp32: 163.4, tf32: 653.7, fp16: 1307, bf16: 1307, fp8: 2610, int8: 2600}
    bandwidth: 5300
    sources: [ml-engineering]
  - {<<: *mi300, name: MI325X, aliases: [MI325X OAM, MI325X VF], memory_gib: 256, bandwidth: 6000}
  - &mi355
    name: MI355X
    aliases: [MI355X OAM, MI355X VF]
    cores: 256
    memory_gib: 288
    peaks: {fp32: 157.3, fp16: 2500, bf16: 2500, fp8: 5000, int8: 5000, fp4: 10100}
    bandwidth: 8000
    unconfirmed: [cores]
    sources: [ml-engineering]
  - <<: *mi355
    name: MI350X
    aliases: [MI350X OAM, MI350X VF]
    peaks: {fp32: 144.2, fp16: 2300, bf16: 2300, fp8: 4600, int8: 4600, fp4: 9200}
    unconfirmed: [all]
    sources: [recalled]

  - name: MTT S4000
    peaks: {fp32: 25, tf32: 50, fp16: 100, bf16: 100, int8: 200}
    bandwidth: 768
    unconfirmed: [all]
    sources: [second-hand]
  - name: MTT S5000
    cores: 60 # as captured, at 1.75 GHz; the peaks are approximate, and for 64 MPs at 1.91 GHz
    peaks: {fp32: 31.2, tf32: 250, fp16: 500, bf16: 500, fp8: 1000, int8: 1000}
    bandwidth: 1600
    unconfirmed: [all]
    sources: [musa-tutorial, capture]
