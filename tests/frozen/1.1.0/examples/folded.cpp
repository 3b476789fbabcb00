// An emitter, in C++: writes stacks.folded, the input of flame graph viewers. Each line is a stack
// of nested spans and the nanoseconds spent in the innermost one itself.
//
// It needs every span, so it runs in the source stage and writes a part that the host joins.
#include <moeflow/sdk.h>

#include <algorithm>
#include <exception>
#include <map>
#include <string>
#include <vector>

namespace
{

using self_times = std::map<std::string, int64_t>;

struct open_span {
    self_times::iterator stack;
    int64_t track, end_ns;
};

// A frame may hold neither the separator nor a line end.
std::string frame_name(std::string name)
{
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == ';' || c == '\n' || c == '\r'; }, ' ');
    return name;
}

self_times fold(mf_context *ctx)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const int64_t *starts_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, spans, "end_ns");
    const int64_t *tracks = mf_ints(ctx, spans, "track");
    const mf_str *names = mf_strs(ctx, spans, "name");
    self_times times_ns;
    std::vector<open_span> open;
    // Spans come by track and start, each after those that enclose it.
    for (size_t row = 0; row < spans->row_count; row++) {
        while (!open.empty() &&
               (open.back().track != tracks[row] || open.back().end_ns < ends_ns[row]))
            open.pop_back();
        const int64_t length_ns = mf_length_ns(starts_ns[row], ends_ns[row]);
        std::string stack = frame_name(mf_text(ctx, names[row]));
        if (!open.empty()) {
            stack.insert(0, open.back().stack->first + ";");
            open.back().stack->second = mf_add_ns(open.back().stack->second, -length_ns);
        }
        const auto entry = times_ns.emplace(stack, 0).first;
        entry->second = mf_add_ns(entry->second, length_ns);
        open.push_back({entry, tracks[row], ends_ns[row]});
    }
    return times_ns;
}

// The host is C, so no exception may leave a callback.
mf_status run(mf_context *ctx)
{
    try {
        mf_buffer out = mf_buffer_open(ctx, "stacks.folded", MF_FILE_PART);
        for (const auto &stack : fold(ctx)) {
            if (stack.second > 0)
                mf_putf(&out, "%s %lld\n", stack.first.c_str(),
                        static_cast<long long>(stack.second));
        }
        return mf_buffer_close(&out);
    } catch (const std::exception &error) {
        return mf_fail(ctx, "cannot fold the stacks: %s", error.what());
    }
}

const mf_need needs[] = {{"spans", "start_ns,end_ns,track,name", 0}, {}};

mf_component describe() noexcept
{
    mf_component emitter = {};
    emitter.struct_size = sizeof emitter;
    emitter.kind = MF_EMITTER;
    emitter.stage = MF_STAGE_SOURCE;
    emitter.name = "folded";
    emitter.help = "Writes stacks.folded for flame graph viewers.";
    emitter.needs = needs;
    emitter.run = run;
    return emitter;
}

const mf_component emitter = describe();

} // namespace

MF_PLUGIN("1.0", &emitter)
