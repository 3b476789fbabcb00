# Expert loads and placements.
"Expert Placement": "专家放置"
"Busiest Rank By Layer": "各层最繁忙的 rank"
"Layer": "层"
"Tokens over the mean": "token 数与均值之比"
"For the load %s. At 1, all ranks have as many tokens.":
  "对应负载 %s。取值为 1 时，各 rank 的 token 数相同。"
"now": "当前"
"new placement": "新的放置"
"even": "均衡"
"Expert Balance": "专家负载均衡"
"Imbalance is the busiest rank's tokens over the mean; the other ranks wait for that one. Copies of an expert are taken to share its tokens evenly. A load adds up many steps, and a single step is less even.":
  "不均衡度是最繁忙 rank 的 token 数与均值之比，其他 rank 都要等它。假定同一专家的各副本均分其 token。一份负载是许多迭代步的累计，单个迭代步会更不均衡。"
"Tokens Of Each Expert": "各专家的 token 数"
"Over the mean of the layer, in the planned loads, or else in the first.":
  "与所在层均值之比，取自用于规划的负载；没有规划时取第一份负载。"
"Hot Experts": "热点专家"
"Expert Balance By Layer": "各层的专家负载均衡"
"The profile shows no rank that is late by its experts, so the gain in step time is unknown. That takes the profiles of several ranks.":
  "性能数据中没有 rank 因专家计算而迟到，因此迭代步时间的收益未知。这需要多个 rank 的性能数据。"
"Replayed with that balance, a step of the profile takes %s instead of %s.":
  "按该均衡度回放，性能数据中的一个迭代步耗时 %s，原为 %s。"
"Replayed with that balance, the profile takes %s instead of %s.":
  "按该均衡度回放，整段性能数据耗时 %s，原为 %s。"
"The figures are for %d load(s) that the plan has not seen. On what it was made from, it reaches %.3f.":
  "这些数字来自规划未见过的 %d 份负载。在用于规划的负载上为 %.3f。"
"A plan flatters the load that it was made from. Give a second load, recorded later, to see what remains.":
  "规划在它所依据的负载上总是显得更好。请再提供一份稍后记录的负载，看收益还剩多少。"
"The present placement is %s.": "当前的放置是 %s。"
"No placement is given, so the experts are taken to lie in order.":
  "未提供放置，因此假定专家按顺序排列。"
"%lld of the %d slots of all layers get an expert that is new to their rank.":
  "所有层的 %2$d 个槽位中，有 %1$lld 个要载入其 rank 上原本没有的专家。"
"Start SGLang with `--init-expert-location %s --ep-num-redundant-experts %d`. Give %s to vllm-ascend as `expert_map_path`, or to MindIE as `expert_map_file`.":
  "用 `--init-expert-location %s --ep-num-redundant-experts %d` 启动 SGLang。把 %s 作为 `expert_map_path` 交给 vllm-ascend，或作为 `expert_map_file` 交给 MindIE。"
"Hot experts give the busiest of %d ranks %.2f times the mean load; a new placement brings that to %.2f":
  "热点专家使 %d 个 rank 中最繁忙者的负载达到均值的 %.2f 倍；新的放置可降到 %.2f"
"A new placement gains nothing: the busiest of %d ranks has %.2f times the mean load, and would have %.2f":
  "新的放置没有收益：%d 个 rank 中最繁忙者的负载是均值的 %.2f 倍，调整后为 %.2f"
"Keep the present placement.": "保持当前的放置。"
"The busiest of %d ranks would have %.2f times the mean load; that of the present %d has %.2f":
  "%d 个 rank 中最繁忙者的负载将是均值的 %.2f 倍；当前 %d 个 rank 时为 %.2f"
"With %d spare slots and groups kept within %d nodes, the plan gets no lower than %.2f":
  "在有 %d 个冗余槽位、专家组限定于 %d 个节点之内时，规划最低只能达到 %.2f"
"With %d spare slots, the plan gets no lower than %.2f":
  "在有 %d 个冗余槽位时，规划最低只能达到 %.2f"
"A rank's even share is the load of %.1f mean experts, in %d slots.":
  "均分时，一个 rank 承担 %.1f 个平均专家的负载，而它有 %d 个槽位。"
"Compare with a plan without --nodes, which sends more tokens between nodes, and with more slots.":
  "可与不加 --nodes 的规划（跨节点的 token 更多）以及槽位更多的规划作比较。"
"If memory allows, give each rank a further slot, for more copies of the hot experts.":
  "若显存允许，给每个 rank 再加一个槽位，以容纳更多热点专家的副本。"
"The hottest expert, number %d of layer %d, has %.2f times the mean tokens of its layer":
  "最热的专家是第 %2$d 层的 %1$d 号，其 token 数是该层均值的 %3$.2f 倍"
"%zu of the %zu experts of all layers have at least twice the mean.":
  "所有层的 %2$zu 个专家中，有 %1$zu 个达到均值的两倍以上。"
"What that costs depends on the ranks. For a placement, give the whole load and the size of the expert-parallel group as --ranks.":
  "其代价取决于 rank 数。要得到放置方案，请提供完整的负载，并用 --ranks 给出专家并行组的大小。"
"Expert %d is the hottest in %zu of %zu layers, which suggests padding or a shared expert":
  "%1$d 号专家在 %3$zu 层中的 %2$zu 层都最热，可能是 padding 或共享专家"
"The load is %s.": "负载是 %s。"
"Check whether padding or warm-up tokens are routed there. If so, mask them or record again: copies of that expert would only spread wasted work.":
  "检查 padding 或预热的 token 是否被路由到该专家。若是，请屏蔽它们或重新记录：复制该专家只会分摊无用的计算。"
"%s has %zu layers of %zu slots, but %s has %zu of %zu":
  "%s 有 %zu 层、每层 %zu 个槽位，而 %s 有 %zu 层、每层 %zu 个"
"give the files of one run": "请提供同一次运行的文件"
"%s: %zu ranks of %zu slots are over the limit of %d slots":
  "%s：%zu 个 rank、每个 %zu 个槽位，超过了 %d 个槽位的上限"
"%s and %s are both placements": "%s 和 %s 都是放置文件"
"give only the one that is in use": "请只提供正在使用的那一个"
"the placement %s has %zu layers, but the load %s has %zu, and %zu with tokens":
  "放置 %s 有 %zu 层，而负载 %s 有 %zu 层，其中 %zu 层有 token"
"give the placement of the same model; --dense-layers adds the layers without experts to a load that lacks them":
  "请提供同一模型的放置；--dense-layers 可为缺少稠密层的负载补上这些层"
"in layer %zu, the placement %s has no slot for expert %zu of the load %s":
  "在第 %1$zu 层，放置 %2$s 中没有负载 %4$s 的 %3$zu 号专家的槽位"
"give the placement under which the load was recorded": "请提供记录该负载时所用的放置"
"the load %s has %zu experts, but the placement %s has %zu":
  "负载 %s 有 %zu 个专家，而放置 %s 有 %zu 个"
"the load %s has %zu rank(s) of %zu slots, but the placement %s has %zu slots on %zu rank(s)":
  "负载 %s 有 %zu 个 rank、每个 %zu 个槽位，而放置 %s 有 %zu 个槽位、分布在 %zu 个 rank 上"
"the load %s was recorded under the placement %s, which is not given":
  "负载 %s 是在放置 %s 下记录的，但未提供该放置"
"the load %s has %zu slots, but its model_gen_config.json has %zu experts":
  "负载 %s 有 %zu 个槽位，而其 model_gen_config.json 中有 %zu 个专家"
"the load %s has %zu layers of %zu experts, but the load %s has %zu of %zu":
  "负载 %s 有 %zu 层、每层 %zu 个专家，而负载 %s 有 %zu 层、每层 %zu 个"
"give loads of one model": "请提供同一模型的负载"
"the load %s covers only %zu of %zu or more slots in a layer":
  "负载 %1$s 只覆盖每层至少 %3$zu 个槽位中的 %2$zu 个"
"give the files of all ranks": "请提供所有 rank 的文件"
"no load is left to plan on: %zu of this phase have tokens, and %zu are held out":
  "没有可用于规划的负载：该阶段有 %zu 份负载含有 token，其中 %zu 份被留作验证"
"check --only and --held-out, and that requests ran during the recording":
  "请检查 --only 和 --held-out，并确认记录期间有请求在运行"
"%zu nodes do not divide %zu ranks": "%zu 个节点无法均分 %zu 个 rank"
"give every node as many ranks": "请让各节点的 rank 数相同"
"%zu groups do not divide the %zu experts of %s":
  "%1$zu 个专家组无法均分 %3$s 的 %2$zu 个专家"
"set --groups to n_group of the model's config.json":
  "请把 --groups 设为模型 config.json 中的 n_group"
"%zu nodes do not divide %zu groups of experts": "%zu 个节点无法均分 %zu 个专家组"
"set --groups to n_group of the model's config.json, or leave out --nodes to place experts on any node":
  "请把 --groups 设为模型 config.json 中的 n_group，或去掉 --nodes，允许专家放在任意节点"
"a rank has %zu slots, but only %zu experts of %s can go there":
  "每个 rank 有 %1$zu 个槽位，但 %3$s 中只有 %2$zu 个专家可以放入"
"lower --slots: no rank holds an expert twice":
  "请减小 --slots：同一个 rank 不会重复持有同一专家"
"%zu slots cannot hold the %zu experts of %s":
  "%1$zu 个槽位容纳不下 %3$s 的 %2$zu 个专家"
"--slots counts those of all ranks; try --slots %zu":
  "--slots 是所有 rank 的槽位总数；可尝试 --slots %zu"
"%zu ranks do not divide %zu slots": "%zu 个 rank 无法均分 %zu 个槽位"
"%zu ranks do not divide the %zu slots of the placement %s":
  "%1$zu 个 rank 无法均分放置 %3$s 的 %2$zu 个槽位"
"leave the placement out to plan for another number of ranks":
  "若要为其他 rank 数规划，请不要提供放置"
"%s does not say on how many ranks the slots lie": "%s 未说明槽位分布在多少个 rank 上"
"add --ranks": "请加上 --ranks"
"No placement is planned: %s": "未规划放置：%s"
"To get one, %s.": "要得到放置方案，%s。"
"no input is a load of routed experts": "输入中没有路由专家的负载"
"add SGLang's logical_count, a tensor of vLLM, or MindIE's decode_N.csv":
  "请提供 SGLang 的 logical_count、vLLM 的张量或 MindIE 的 decode_N.csv"
"The balance of each layer that has tokens, in each load.":
  "每份负载中有 token 的各层的均衡情况。"
"The file of the load.": "负载的文件。"
"planned, held out from the plan, or only reported.":
  "planned 用于规划，held out 留作验证，reported 仅作报告。"
"The layer, counted as in the load.": "层号，与负载中的编号一致。"
"The busiest rank's tokens over the mean, as placed now.":
  "当前放置下，最繁忙 rank 的 token 数与均值之比。"
"The same under the new placement.": "同上，在新的放置下。"
"The hottest expert's tokens over the mean.": "最热专家的 token 数与均值之比。"
"The busiest rank, as placed now.": "当前放置下最繁忙的 rank。"
"The expert with the most tokens.": "token 最多的专家。"
"The tokens of all its experts.": "该层所有专家的 token 数。"
"The experts that ranks must newly load.": "各 rank 需要新载入的专家数。"
"The balance of each load, as the mean over its layers that have tokens.":
  "每份负载的均衡情况，取有 token 的各层的平均值。"
"The layers that have tokens.": "有 token 的层数。"
"The experts of a layer that were counted.": "每层被计数的专家数。"
"The experts with at least twice the mean tokens of their layer, hottest first.":
  "token 数达到所在层均值两倍以上的专家，最热的在前。"
"The expert's number in its layer.": "专家在所在层中的编号。"
"Its tokens over the mean of its layer.": "其 token 数与所在层均值之比。"
"Its tokens, over all its copies.": "其所有副本的 token 总数。"
"The slots that hold it now.": "当前持有该专家的槽位数。"
"The %s files have %zu layers where model_gen_config.json states %zu.":
  "%s 文件有 %zu 层，而 model_gen_config.json 写的是 %zu 层。"
"chart: planned": "用于规划"
"chart: held out": "留作验证"
"chart: reported": "仅作报告"
