#include "point_map.h"

#include <ctype.h>
#include <moeflow/sdk/general/json_file.h>

static const char *field(mf_context *ctx, mf_json_value entry, const char *key)
{
    return mf_json_to_text(ctx, mf_json_get(entry, key));
}

static mf_status fail_as_no_map(mf_context *ctx, const char *path, const char *why)
{
    mf_hint(ctx, "use the point_map.json that the build of the traced kernel wrote");
    return mf_fail(ctx, "%s: not a point map: %s", path, why);
}

mf_status point_map_load(mf_context *ctx, const char *path, point_map *map)
{
    mf_json_value root;
    MF_TRY(mf_json_load(ctx, path, &root));
    const mf_json_value wrapped = mf_json_get(root, "points");
    const mf_json_value points = wrapped.kind == MF_JSON_ABSENT ? root : wrapped;
    *map = (point_map){mf_groups_create(ctx, 1)};
    for (mf_json_items it = mf_json_items_of(&points); mf_json_advance(&it);) {
        const int64_t id = mf_json_to_decimal(it.key, 0);
        const char *label = field(ctx, it.value, "label");
        const char *type = field(ctx, it.value, "event_type");
        const char *key = mf_json_to_text(ctx, it.key);
        if (id == MF_NULL_INT || !label || !type)
            return fail_as_no_map(
                ctx, path,
                mf_format(ctx, "entry \"%.40s\" is not a point id with a label and an event_type",
                          key ? key : ""));
        if (mf_groups_add(&map->ids, &id) < map->points.count)
            return fail_as_no_map(ctx, path, mf_format(ctx, "point %.40s is there twice", key));
        const char *event_id = field(ctx, it.value, "event_id");
        *MF_PUSH(ctx, &map->points) = (trace_point){label,
                                                    field(ctx, it.value, "file"),
                                                    field(ctx, it.value, "line"),
                                                    event_id,
                                                    (char)toupper((unsigned char)type[0]),
                                                    mf_intern(ctx, event_id ? event_id : label)};
    }
    return map->points.count > 0 ? MF_OK : fail_as_no_map(ctx, path, "it has no points");
}

const trace_point *point_map_find(const point_map *map, uint32_t id)
{
    const uint32_t index = mf_groups_find(&map->ids, MF_KEY(id));
    return index == MF_NO_GROUP ? NULL : &map->points.items[index];
}
