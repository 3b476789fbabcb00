"%s (the first %d)":
  "%s（前 %d 项）"
