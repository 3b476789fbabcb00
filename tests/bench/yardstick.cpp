// The yardstick for reading a Chrome trace: simdjson On-Demand loads the file and reads each
// event's name, ts and dur. It prints totals, so that none of the work can be optimized away.
#include <cstdio>
#include <simdjson.h>

int main(int argc, char **argv)
try {
    if (argc != 2) {
        std::fputs("usage: yardstick TRACE.json\n", stderr);
        return 2;
    }
    const simdjson::padded_string text = simdjson::padded_string::load(argv[1]);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document trace = parser.iterate(text);

    size_t event_count = 0, name_bytes = 0;
    double time_sum_us = 0;
    for (simdjson::ondemand::object event : trace["traceEvents"]) {
        event_count++;
        for (simdjson::ondemand::field field : event) {
            const simdjson::ondemand::raw_json_string key = field.key();
            if (key == "name")
                name_bytes += std::string_view(field.value()).size();
            else if (key == "ts" || key == "dur")
                time_sum_us += double(field.value());
        }
    }
    std::printf("%zu events, %zu bytes of names, %g us\n", event_count, name_bytes, time_sum_us);
    return 0;
} catch (const simdjson::simdjson_error &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
