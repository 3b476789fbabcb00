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

# Operations of one Ascend cube core in one cycle. A chip that is not listed gets its peaks from
# these when its profile states its cores and its clock.
cube: &cube {fp16: 8192, bf16: 8192, int8: 16384, fp32: 2048}

# Where a capture's clock and cores fit several devices, the first is taken, and the report says so.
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

  - name: 310P3
    aliases: [310P, Atlas 300I Pro]
    cores: 8
    clock_mhz: 1060
    per_cycle: {fp16: 8192, int8: 16384}
    bandwidth: 204.8
    unconfirmed: [bandwidth]
    sources: [runtime, second-hand]

  # On GPUs, fp32 is the peak without tensor cores, and `cores` counts SMs or MPs.
  - &a100
    name: A100 SXM 80GB
    aliases: [A100, A100 SXM, A100 80GB, A100-SXM4-80GB]
    cores: 108
    peaks: {fp32: 19.5, tf32: 156, fp16: 312, bf16: 312, int8: 624}
    bandwidth: 2039
    unconfirmed: [cores]
    sources: [ml-engineering, aiconfigurator]
  - {<<: *a100, name: A100 PCIe 80GB, aliases: [A100 PCIe, A100 80GB PCIe], bandwidth: 1940,
     sources: [ml-engineering]}
  - name: H100 SXM
    aliases: [H100, H100 SXM5, H100 80GB HBM3]
    cores: 132
    peaks: &hopper {fp32: 67, tf32: 494.5, fp16: 989, bf16: 989, fp8: 1979, int8: 1979}
    bandwidth: 3350
    sources: [ml-engineering, aiconfigurator]
  - name: H100 PCIe
    cores: 114
    peaks: {fp32: 51, tf32: 378, fp16: 756, bf16: 756, fp8: 1513, int8: 1513}
    bandwidth: 2039
    sources: [ml-engineering, capture]
  - name: H200 SXM
    aliases: [H200]
    cores: 132
    peaks: *hopper
    bandwidth: 4800
    unconfirmed: [cores]
    sources: [ml-engineering, aiconfigurator]
  - name: H800
    aliases: [H800 SXM]
    cores: 132
    peaks: {fp16: 989, bf16: 989, fp8: 1979}
    bandwidth: 3430
    unconfirmed: [all]
    sources: [infersim]
  - name: H20
    cores: 78
    peaks: {fp16: 148, bf16: 148, fp8: 296}
    bandwidth: 4096
    unconfirmed: [all]
    sources: [infersim]
  - name: MI300X
    aliases: [MI300X OAM]
    peaks: {fp32: 163.4, tf32: 653.7, fp16: 1307, bf16: 1307, fp8: 2610, int8: 2600}
    bandwidth: 5300
    sources: [ml-engineering]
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
