# The coverage of a profile's patterns.
"What each pattern of the profile matches and takes.": "算子配置中每个模式匹配和映射到的区间。"
"The profile.": "算子配置。"
"The pattern's phase.": "该模式所属的阶段。"
"The pattern.": "模式。"
"used; shadowed, when stronger patterns take all that it matches; or unmatched.":
  "used：已使用；shadowed：它匹配的区间全被更优先的模式取走；unmatched：从未匹配。"
"The intervals that it matches.": "它匹配的区间数。"
"Those of them that it maps, as the strongest match.": "其中由它作为最优先的匹配而映射的区间数。"
"The lengths of those that it maps, added up.": "它映射的区间的时长之和。"
"The pattern that takes most of the others.": "取走其余区间最多的模式。"
"A raw name that it matches.": "它匹配的一个原始名称。"
"The file and line of the pattern.": "该模式所在的文件和行。"
"Pattern Coverage": "模式覆盖情况"
"Patterns in use: %zu": "已使用的模式：%zu"
"Patterns that are shadowed by stronger ones: %zu": "被更优先的模式遮蔽的模式：%zu"
"Patterns that never match: %zu": "从未匹配的模式：%zu"
"Names that no pattern maps: %zu": "没有模式映射的名称：%zu"
"These are the %d longest; unmapped_summary.csv of `moeflow analyze` has all.":
  "以上是耗时最长的 %d 个；全部名称见 `moeflow analyze` 生成的 unmapped_summary.csv。"
"The patterns of %s map %lld of %lld interval(s).": "%1$s 的模式映射了 %3$lld 个区间中的 %2$lld 个。"
"%lld interval(s) are ignored or get the default phase.": "%lld 个区间被忽略或归入默认阶段。"
"Profile %s has no patterns. Name another with --profile, or draft one with `moeflow profiles new`.":
  "算子配置 %s 没有模式。请用 --profile 指定其他配置，或用 `moeflow profiles new` 生成草稿。"
