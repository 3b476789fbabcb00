# The short result on standard output, and what the host itself reports.
"Costs up to %s.": "最多损失 %s。"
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
"Shard %zu/%zu read %zu of %zu sources and skipped %zu finished ones.":
  "分片 %zu/%zu 读取了 %zu 个输入（共 %zu 个），跳过了 %zu 个已完成的输入。"
"When every shard is done: %s": "所有分片完成后运行：%s"
"Nothing of high or medium severity was found.": "未发现严重程度为高或中的问题。"
"Next: %s": "下一步：%s"
"This follows from a finding above.": "这是上面某条结论的后果。"
"Where the time goes, of %s:": "时间去向（共 %s）："
"%s, most %s": "%s，主要%s"
"Without %s: %s in place of %s. %s": "去掉“%1$s”：%3$s 变为 %2$s。这是%4$s"
"The first findings rest on %s. The other files hold details.":
  "前几条结论的依据在 %s；其余文件是明细。"
"The report is all that you need to open. The other files hold details.":
  "只需打开报告；其余文件是明细。"
