# The short result on standard output, and what the host itself reports.
"Costs up to %s.": "最多耗时 %s。"
"Further findings: %zu.": "另有 %zu 条结论。"
"Report: %s": "报告：%s"
"Wrote %s": "已写入 %s"
"Further files: %zu.": "另有 %zu 个文件。"
"Results: %s": "结果：%s"
"%s could not be analyzed and is missing from every result":
  "%s 无法分析，所有结果均不包含它"
"Fix or remove it, and run again.": "请修复或移除它，然后重新运行。"
"high": "高"
"medium": "中"
"low": "低"
"info": "提示"
