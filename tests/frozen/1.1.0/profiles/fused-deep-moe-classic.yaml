# The Python analyzer's eight rules, to compare with its old reports. They judge unions over all
# cores and ranks, so they also flag healthy runs. To find a cause, use fused-deep-moe.
name: fused-deep-moe-classic
description: FusedDeepMoe with the Python analyzer's rules R1 to R8; it may flag a healthy run.
extends: fused-deep-moe
diagnosis: null
cores:
  splits: null # the Python analyzer takes all type 1 cores for vector_recv

# Rows are in the order of their CSV files, which rowid gives. The Python analyzer keeps six
# findings, so the later rules count those in rule_findings.
rules:
  - id: classic.R1
    needs: phase_summary
    query: |
      WITH phases AS (
        SELECT rowid AS place, phase, category, union_us, ratio_to_total_wall AS ratio
        FROM phase_summary WHERE category IS NOT 'container' AND phase <> 'processing'),
      first AS (SELECT * FROM phases ORDER BY place LIMIT 1)
      SELECT p.phase AS name, p.category, p.union_us, p.ratio,
             iif(p.ratio >= 0.5, 'high', 'medium') AS severity
      FROM phases p, first
      WHERE p.place = first.place OR (p.category = 'wait' AND p.union_us >= 0.8 * first.union_us)
      ORDER BY p.category IS 'wait' DESC, p.place LIMIT 1
    severity: "{severity}"
    confidence: low
    subject: name
    title:
      en: "The main phase is {name}"
      zh: "主要阶段是 {name}"
    evidence:
      en: "Its union is {union_us:.3f} us, {ratio:percent} of the wall time; its category is {category}."
      zh: "其并集为 {union_us:.3f} us，占墙钟时间的 {ratio:percent}；类别为 {category}。"
    advice:
      en: Look up the raw names of this phase in name_summary.csv.
      zh: 在 name_summary.csv 中查看该阶段的原始名称。

  - id: classic.R2
    needs: category_summary
    query: |
      SELECT category AS name, union_us, ratio_to_total_wall AS ratio,
             iif(ratio_to_total_wall >= 0.5, 'high', 'medium') AS severity
      FROM category_summary WHERE category NOT IN ('container', 'other')
      ORDER BY category = 'wait' AND ratio_to_total_wall >= 0.2 DESC, rowid LIMIT 1
    severity: "{severity}"
    confidence: low
    subject: name
    title:
      en: "The main category is {name}"
      zh: "主要类别是 {name}"
    evidence: &union_and_ratio
      en: "Its union is {union_us:.3f} us, {ratio:percent} of the wall time."
      zh: "其并集为 {union_us:.3f} us，占墙钟时间的 {ratio:percent}。"
    advice:
      en: For waits, follow the signals that release them. For compute, try other tile sizes.
      zh: 若是等待，追查释放它的信号；若是计算，尝试其他分块大小。

  - id: classic.R3
    needs: [category_summary, name_summary]
    table: category_summary
    query: |
      SELECT NULL AS name, union_us, ratio_to_total_wall AS ratio,
             iif(ratio_to_total_wall >= 0.4, 'high', 'medium') AS severity,
             (SELECT group_concat(normalized_name, ', ')
              FROM (SELECT normalized_name FROM name_summary WHERE category = 'wait'
                    ORDER BY rowid LIMIT 3)) AS names
      FROM category_summary WHERE category = 'wait' AND ratio_to_total_wall >= 0.1 LIMIT 1
    severity: "{severity}"
    confidence: low
    subject: name
    title:
      en: "Some core is waiting for {ratio:percent} of the wall time"
      zh: "墙钟时间的 {ratio:percent} 内有核在等待"
    evidence:
      - *union_and_ratio
      - en: "The longest waits are: {names}."
        zh: "最长的等待：{names}。"
    advice:
      en: Check what the waits depend on, be it tokens, status flags or the other kind of core.
      zh: 检查这些等待所依赖的 token、状态标志或另一类核。

  - id: classic.R4
    needs: category_core_group_summary
    table: category_core_group_summary
    query: |
      WITH waits AS (
        SELECT core_group, union_us, ratio_to_total_wall, ratio_to_core_group_wall,
               row_number() OVER (ORDER BY union_us DESC, total_us DESC, rowid) AS place
        FROM category_core_group_summary WHERE category = 'wait' ORDER BY place LIMIT 3)
      SELECT core_group AS name, ratio_to_core_group_wall AS ratio,
             iif(ratio_to_total_wall >= 0.4, 'high', 'medium') AS severity,
             (SELECT group_concat(printf('%s %.3f us', core_group, union_us), ', ') FROM waits)
               AS unions
      FROM waits WHERE place = 1
    severity: "{severity}"
    confidence: low
    subject: name
    title:
      en: "Core group {name} waits most"
      zh: "核组 {name} 等待最多"
    evidence:
      en: "Unions of waits: {unions}. The first is {ratio:percent} of its group's union."
      zh: "等待的并集：{unions}。第一项占其核组并集的 {ratio:percent}。"
    advice:
      en: See the waits of this group in phase_core_group_summary.csv.
      zh: 在 phase_core_group_summary.csv 中查看该核组的等待。

  - id: classic.R5
    needs: [core_group_summary, summary]
    table: core_group_summary
    query: |
      WITH known(place, name) AS (VALUES (0, 'cube'), (1, 'vector_recv'), (2, 'vector_send'))
      SELECT name, (SELECT max(num_tids) FROM summary) AS tids FROM known
      WHERE name NOT IN (SELECT core_group FROM core_group_summary) AND tids >= 24
        AND EXISTS (SELECT 1 FROM core_group_summary WHERE core_group IN (SELECT name FROM known))
      ORDER BY place
    severity: medium
    confidence: low
    subject: name
    title:
      en: "Core group {name} is missing"
      zh: "缺少核组 {name}"
    evidence:
      en: "None of the {tids} tracks belongs to it."
      zh: "{tids} 条轨道中没有一条属于它。"
    advice:
      en: Collect with MOE_USE_1C2V=1, which keeps three core groups apart.
      zh: 采集时设置 MOE_USE_1C2V=1，以区分三个核组。

  - id: classic.R6
    needs: overlap_summary
    query: |
      SELECT NULL AS name, overlap_us, overlap_ratio_min AS ratio,
             CASE WHEN overlap_ratio_min < 0.2 THEN 'high'
                  WHEN overlap_ratio_min < 0.5 THEN 'medium' ELSE 'info' END AS severity
      FROM overlap_summary
      WHERE min(phase_a, phase_b) = 'dispatch_gmm1' AND max(phase_a, phase_b) = 'gmm2_combine'
      LIMIT (SELECT count(*) < 6 FROM rule_findings)
    severity: "{severity}"
    confidence: low
    subject: name
    title:
      en: "dispatch_gmm1 and gmm2_combine overlap by {ratio:percent}"
      zh: "dispatch_gmm1 与 gmm2_combine 重叠 {ratio:percent}"
    evidence:
      en: "Their unions share {overlap_us:.3f} us. Under 20% counts as serial, under 50% as weak."
      zh: "两者的并集重叠 {overlap_us:.3f} us。低于 20% 视为串行，低于 50% 视为重叠较弱。"
    advice:
      en: The stages never overlap on one core, so this measures the spread of cores and ranks.
      zh: 两个阶段在同一个核上从不重叠，因此该值衡量的是核与 rank 之间的错位。

  - id: classic.R7
    needs: bubble_summary
    query: |
      SELECT parent_phase AS name, bubble_us, bubble_ratio, max_gap_us
      FROM bubble_summary WHERE rowid = 0 AND bubble_ratio >= 0.05
      LIMIT (SELECT count(*) < 6 FROM rule_findings)
    severity: medium
    confidence: low
    subject: name
    title:
      en: "Part of {name} is covered by no inner phase"
      zh: "{name} 有一部分未被任何子阶段覆盖"
    evidence:
      en: "The bubble is {bubble_us:.3f} us, {bubble_ratio:percent} of its union; the largest gap is {max_gap_us:.3f} us."
      zh: "空泡为 {bubble_us:.3f} us，占其并集的 {bubble_ratio:percent}；最大间隙为 {max_gap_us:.3f} us。"
    advice:
      en: Add trace points to the code in between, or collect without a depth filter.
      zh: 为其间的代码添加打点，或在采集时不使用深度过滤。

  - id: classic.R8
    needs: summary
    query: |
      SELECT NULL AS name, num_instances, total_wall_us FROM summary
      WHERE NOT EXISTS (SELECT 1 FROM rule_findings) LIMIT 1
    severity: info
    confidence: low
    subject: name
    title:
      en: None of the rules R1 to R7 fires
      zh: 规则 R1 至 R7 均未触发
    evidence:
      en: "The trace has {num_instances} mapped interval(s) in {total_wall_us:.3f} us."
      zh: "该 trace 在 {total_wall_us:.3f} us 内有 {num_instances} 个已映射区间。"
