# Rules and result folders.
"unknown": "未知"
"%s holds stored results; its profile was not read again.":
  "%s 中是已保存的结果；未重新读取其性能数据。"
