"Dropped %zu scheduler event(s) that could not be read.":
  "丢弃了 %zu 个无法读取的调度事件。"
"The first is slice %zu.":
  "第一个是第 %zu 个片段。"
"The first is on line %zu.":
  "第一个在第 %zu 行。"
