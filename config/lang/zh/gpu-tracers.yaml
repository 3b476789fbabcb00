# Nsight Systems and rocprofv3.
"%s holds %lld kernel(s) and %lld call(s).": "%s 包含 %lld 个 kernel 和 %lld 次调用。"
"Dropped %lld record(s) without a usable start and end.": "已丢弃 %lld 条缺少可用起止时间的记录。"
"Totals leave them out. A range that is still open when the recording stops has no end.":
  "总计中不含这些记录。采集停止时仍未关闭的区间没有结束时间。"
"The capture has no runtime calls: kernels and exchanges are analyzed, but not why the GPU stands idle.":
  "采集数据中没有运行时调用：可以分析 kernel 和通信，但无法分析 GPU 空闲的原因。"
"The capture has no kernels: only its copies, calls and ranges are analyzed.":
  "采集数据中没有 kernel：只分析其中的拷贝、调用和区间。"
"Record again with `%s`.": "请用 `%s` 重新采集。"
"%lld CUDA graph launch(es), %.0f %% of the GPU's time, were traced without their kernels: each counts as one compute kernel.":
  "%lld 次 CUDA graph 启动（占 GPU 时间的 %.0f %%）未记录其中的 kernel：每次按一个计算 kernel 统计。"
"Stages and exchanges inside the graphs were not checked. Record again with `nsys profile --cuda-graph-trace=node`.":
  "未检查 graph 内部的阶段和通信。请用 `nsys profile --cuda-graph-trace=node` 重新采集。"
"%s: %lld record(s) of processes that run no kernel are left out.":
  "%s：未运行 kernel 的进程的 %lld 条记录未计入。"
"The capture names no ranks: its processes are numbered by file, then by GPU.":
  "采集数据未注明 rank：各进程先按文件、再按 GPU 编号。"
"The capture is cut off or corrupt; every whole record before the fault was kept.":
  "采集数据被截断或已损坏；已保留出错位置之前的所有完整记录。"
"Kernels come first in the file, then calls, ranges and copies. Copy it again, or let rocprofv3 finish writing.":
  "文件中 kernel 在前，其后是调用、区间和拷贝。请重新复制该文件，或等待 rocprofv3 写完。"
"%s can be read up to byte %llu.": "%s 可读取到第 %llu 字节。"
