# The table of sources, and damage in traces.
"What was read, before any mapping.": "读入的内容（映射之前）。"
"The source's number, from 0.": "输入的编号，从 0 开始。"
"The file or folder.": "文件或目录。"
"The input that read it.": "读取它的输入插件。"
"Its rank; empty when it holds many or names none.":
  "它的 rank；包含多个 rank 或未注明时为空。"
"Complete intervals.": "完整区间的数量。"
"Tracks that hold a complete interval.": "含有完整区间的轨道数。"
"The lengths of the intervals, added up.": "各区间长度之和。"
"The earliest start, in the file's own clock.": "最早的开始时间，按文件自身的时钟。"
"The latest end.": "最晚的结束时间。"
"The time that at least one interval covers.": "至少被一个区间覆盖的时间。"
"Events that could not be used.": "无法使用的事件数。"
"Invalid Unicode was replaced with U+FFFD in %llu place(s).":
  "有 %llu 处无效的 Unicode 已替换为 U+FFFD。"
"Raw control bytes in strings were kept in %llu place(s).":
  "字符串中有 %llu 处未转义的控制字符，已原样保留。"
"Unknown escapes were kept as written in %llu place(s).":
  "有 %llu 处未知的转义序列，已原样保留。"
"A bare inf or nan was read as null in %llu place(s).":
  "有 %llu 处不带引号的 inf 或 nan，已按 null 读取。"
"Unescaped quotes were kept in the names of %llu event(s).":
  "有 %llu 个事件的名称含未转义的引号，已原样保留。"
"The trace is truncated; every whole event before the cut was kept.":
  "trace 被截断；截断处之前的完整事件均已保留。"
"The compressed data is corrupt; events may be missing or wrong.":
  "压缩数据已损坏，事件可能缺失或有误。"
"Text after the events is not part of the trace and was not read.":
  "事件之后的文本不属于 trace，未予读取。"
"Dropped %llu event(s) with a syntax error.": "已丢弃 %llu 个有语法错误的事件。"
"Dropped %llu event(s) without a phase (ph).": "已丢弃 %llu 个缺少类型（ph）的事件。"
"Dropped %llu event(s) without a usable time (ts).":
  "已丢弃 %llu 个没有可用时间（ts）的事件。"
"Dropped %llu event(s) with a missing, negative or unusable dur.":
  "已丢弃 %llu 个 dur 缺失、为负或不可用的事件。"
"Dropped %llu device event(s) that lost their clock (ts and dur 0).":
  "已丢弃 %llu 个丢失时钟（ts 和 dur 均为 0）的设备事件。"
"Dropped %llu unclosed begin event(s).": "已丢弃 %llu 个没有结束的开始事件。"
"Dropped %llu end event(s) with no begin to close.":
  "已丢弃 %llu 个没有对应开始的结束事件。"
"Dropped %llu async event(s) without a partner.": "已丢弃 %llu 个无法配对的异步事件。"
"No time is affected. Some names or args may differ from the program's.":
  "时间不受影响，个别名称或参数可能与程序中的不同。"
"Copy or export the trace again, and let the profiler finish writing.":
  "请重新拷贝或导出 trace，并等待 profiler 写完。"
"Totals leave these events out. Look at the first one to see what the producer wrote.":
  "汇总不含这些事件。请查看其中第一个，确认采集工具写入了什么。"
"Totals leave these events out. Check for a full trace buffer, an early return, or a recording that began or ended inside a range.":
  "汇总不含这些事件。请检查 trace 缓冲区是否写满、是否提前返回，或采集是否在某个区间内开始或结束。"
"%s holds %llu events; the first fault is at byte %llu.":
  "%s 共有 %llu 个事件，第一处问题位于第 %llu 字节。"
"%s %s":
  "%s%s"
"%s. %s":
  "%s。%s"
"The row's source, as numbered in sources.":
  "该行来自哪个输入，编号同 sources 表。"
"The label of the row's input.":
  "该行所属输入的标签。"
