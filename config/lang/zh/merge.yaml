# The result of merge.
"Further ranks shifted: %zu.": "另有 %zu 个 rank 已平移。"
"The clocks already agree to within %s, so no rank is shifted.":
  "各 rank 的时钟误差已小于 %s，无需平移。"
"Merged rank %s: %zu events in %zu processes, %.1f MB of JSON.":
  "已合并 rank %s：%zu 个事件，%zu 个进程，JSON 大小 %.1f MB。"
"Events left out as asked: %zu.": "按要求略去了 %zu 个事件。"
"The existing %s is replaced.": "已覆盖原有的 %s。"
"That is too much for a browser. Cut it with --steps, --window, --rank or --items, or serve it with Perfetto's `trace_processor --httpd FILE`.":
  "文件过大，浏览器无法打开。请用 --steps、--window、--rank 或 --items 裁剪，或用 Perfetto 的 `trace_processor --httpd FILE` 加载。"
"%s is an earlier merge, and is left out.": "%s 是之前的合并结果，已跳过。"
"Rank %lld is shifted by %s; the ends of its collectives scatter by %s.":
  "rank %lld 已平移 %s；其集合通信结束时刻的离散度为 %s。"
