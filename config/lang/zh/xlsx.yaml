"%s (the first %d)":
  "%s（前 %d 项）"
"Workbook: %s":
  "工作簿：%s"
