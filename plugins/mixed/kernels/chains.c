/* A chain is a run of elementwise, cast and reduction kernels on one tensor. No profiler records
 * which tensor a kernel reads, so tensors are told by their sizes. */
#include "savings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define MAX_MEMBERS 48
#define MAX_INPUTS 4
#define MAX_NAMED_OPERATIONS 8
/* Without shapes, a longer pause ends a chain. */
#define MAX_GAP_NS 1000000
/* Without shapes, a chain needs this many kernels, and fused it takes so many times its longest. */
#define LEAST_UNSHAPED_MEMBERS 3
#define UNSHAPED_PASSES 2
/* A kernel this many times shorter than a member works beside the chain, as on the labels of a
 * loss. */
#define BYSTANDER_FACTOR 12

typedef struct member {
    bool is_asked, is_fusable, has_bytes;
    mf_str operation;
    size_t input_count;
    double input_bytes[MAX_INPUTS], input_elements[MAX_INPUTS];
    double read_bytes, written_bytes, written_elements;
} member;

typedef struct chain {
    uint32_t rows[MAX_MEMBERS];
    size_t count;
    int64_t longest_ns;
} chain;

typedef struct chain_name {
    uint32_t saving;
    mf_str operations;
    const char *fused;
} chain_name;

typedef struct chain_finder {
    review *review;
    member *members; /* by kind */
    const int64_t *starts, *ends, *steps;
    mf_groups name_keys;
    mf_str other_stage;
    MF_VECTOR(chain_name) names;
} chain_finder;

/* "aten::add_" and "Add" are both "add". */
static mf_str operation_named(mf_context *ctx, const char *name)
{
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    name += strspn(name, "_");
    char *folded = mf_copy_text(ctx, name, strlen(name) - mf_ends_with(name, "_"));
    for (char *at = folded; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return mf_intern(ctx, folded);
}

static void read_tensors(const review *self, const mf_launch *launch, const cost *one, member *read)
{
    mf_context *ctx = self->ctx;
    const mf_str *texts = launch->texts;
    tensor_list *inputs = &self->index->tensors->inputs, *outputs = &self->index->tensors->outputs;
    tensors_parse(inputs, mf_text(ctx, texts[MF_LAUNCH_INPUT_DIMS]),
                  mf_text(ctx, texts[MF_LAUNCH_INPUT_TYPES]), "", "");
    tensors_parse(outputs, mf_text(ctx, texts[MF_LAUNCH_OUTPUT_DIMS]),
                  mf_text(ctx, texts[MF_LAUNCH_OUTPUT_TYPES]), "", "");
    const bool has_cost = !isnan(one->bytes);
    read->written_bytes = has_cost ? one->written_bytes : tensors_bytes(outputs);
    read->written_elements = tensor_at(outputs, 0)->elements;
    read->read_bytes =
        has_cost
            ? one->bytes - (self->index->asked->rules.counts_written_bytes ? one->written_bytes : 0)
            : tensors_bytes(inputs);
    read->has_bytes = read->read_bytes > 0 && read->written_bytes >= 0;
    /* PyTorch lists the target of a copy among its inputs. */
    const size_t first = outputs->count == 0 && read->read_bytes < tensors_bytes(inputs);
    for (size_t slot = first; slot < inputs->count && read->input_count < MAX_INPUTS; slot++) {
        if (inputs->slots[slot].elements > 0) {
            read->input_bytes[read->input_count] = tensor_bytes(&inputs->slots[slot]);
            read->input_elements[read->input_count++] = inputs->slots[slot].elements;
        }
    }
}

static const member *member_of(const chain_finder *self, uint32_t row)
{
    const review *all = self->review;
    member *found = &self->members[all->index->kind_of_row[row]];
    if (found->is_asked)
        return found;
    const launch_kind *kind = kind_of_launch(all->index, row);
    const mf_launch launch = mf_launch_at(&all->all->launches, row);
    name_patterns *patterns = all->all->patterns;
    const mf_str name = launch.texts[MF_LAUNCH_NAME];
    const bool is_operator =
        pattern_finds(patterns, PATTERN_ELEMENTWISE_OPERATORS, kind->op) != MF_NULL_STR;
    found->is_asked = true;
    found->is_fusable = kind->rated.cost.quality >= QUALITY_NOMINAL &&
                        kind->rated.cost.quality != QUALITY_NONE &&
                        (is_operator || pattern_finds(patterns, PATTERN_ELEMENTWISE_KERNELS, name));
    if (!found->is_fusable)
        return found;
    const mf_str stated = is_operator || launch.texts[MF_LAUNCH_INPUT_DIMS]
                              ? kind->op
                              : pattern_finds(patterns, PATTERN_OPERATIONS, name);
    found->operation =
        operation_named(all->ctx, stated ? mf_text(all->ctx, stated) : "elementwise");
    read_tensors(all, &launch, &kind->rated.cost, found);
    return found;
}

/* A half counts too: it is a view, as in a rotary embedding or a gate. */
static bool are_akin(double elements, double other)
{
    return elements == other || elements == 2 * other || 2 * elements == other;
}

static bool shares_a_tensor(const chain_finder *self, const chain *open, const member *next)
{
    if (next->input_count == 0 || !member_of(self, open->rows[open->count - 1])->has_bytes)
        return true;
    for (size_t i = open->count; i-- > 0;) {
        const member *earlier = member_of(self, open->rows[i]);
        for (size_t slot = 0; slot < next->input_count; slot++) {
            bool is_shared = next->input_bytes[slot] == earlier->written_bytes ||
                             are_akin(next->input_elements[slot], earlier->written_elements);
            for (size_t other = 0; other < earlier->input_count; other++)
                is_shared |= earlier->written_elements == 0 &&
                             are_akin(next->input_elements[slot], earlier->input_elements[other]);
            if (is_shared)
                return true;
        }
    }
    return false;
}

static bool continues(const chain_finder *self, const chain *open, uint32_t row)
{
    const review *all = self->review;
    const uint32_t last = open->rows[open->count - 1];
    const uint32_t task = task_of_launch(all, row), last_task = task_of_launch(all, last);
    if (task != NO_TASK && last_task != NO_TASK &&
        (self->steps[task] != self->steps[last_task] ||
         (!member_of(self, row)->has_bytes &&
          mf_length_ns(self->ends[last_task], self->starts[task]) > MAX_GAP_NS)))
        return false;
    /* The same kernel again is for another tensor. */
    return open->count < MAX_MEMBERS &&
           all->index->kind_of_row[row] != all->index->kind_of_row[last] &&
           shares_a_tensor(self, open, member_of(self, row));
}

/* Whether the last kernel and the next begin the chain anew, on the next tensor. */
static bool repeats(const chain_finder *self, const chain *open, const member *next)
{
    const mf_str last = member_of(self, open->rows[open->count - 1])->operation;
    for (size_t i = 0; i + 2 < open->count; i++) {
        if (member_of(self, open->rows[i])->operation == last &&
            member_of(self, open->rows[i + 1])->operation == next->operation)
            return true;
    }
    return false;
}

/* The traffic of one kernel for the whole chain: it reads what no member made, and writes what no
 * member used. A member without sizes is taken to use the last result, and to make the next one's.
 */
static double fused_bytes(const chain_finder *self, const chain *closed)
{
    double made_bytes[MAX_MEMBERS], total = 0;
    bool is_used[MAX_MEMBERS] = {0};
    for (size_t i = 0; i < closed->count; i++) {
        const member *own = member_of(self, closed->rows[i]);
        made_bytes[i] = own->has_bytes ? own->written_bytes : NAN;
        if (!own->has_bytes && i > 0)
            is_used[i - 1] = true;
        double outer_bytes = own->has_bytes ? own->read_bytes : 0;
        size_t taken = i;
        for (size_t slot = 0; slot < own->input_count; slot++) {
            size_t maker = i;
            while (maker-- > 0 &&
                   (maker == taken || !(made_bytes[maker] == own->input_bytes[slot] ||
                                        (isnan(made_bytes[maker]) && !is_used[maker]))))
                ;
            if (maker < i) {
                is_used[taken = maker] = true;
                outer_bytes -= own->input_bytes[slot];
            }
        }
        total += fmax(outer_bytes, 0);
    }
    for (size_t i = 0; i < closed->count; i++)
        total += is_used[i] || isnan(made_bytes[i]) ? 0 : made_bytes[i];
    return total;
}

static mf_str module_of_chain(const chain_finder *self, const chain *closed)
{
    const mf_str *modules = self->review->all->module_of_launch;
    return modules ? modules[closed->rows[closed->count / 2]] : MF_NULL_STR;
}

static const chain_name *name_chain(chain_finder *self, const chain *closed)
{
    review *all = self->review;
    mf_context *ctx = all->ctx;
    const mf_str module = module_of_chain(self, closed);
    mf_str operations[MAX_MEMBERS];
    for (size_t i = 0; i < closed->count; i++)
        operations[i] = member_of(self, closed->rows[i])->operation;
    const uint32_t index = mf_groups_add(
        &self->name_keys,
        MF_KEY((int64_t)mf_hash_bytes(operations, closed->count * sizeof *operations, module)));
    if (index < self->names.count)
        return &self->names.items[index];
    mf_buffer list = mf_buffer_create(ctx), head = mf_buffer_create(ctx);
    for (size_t i = 0; i < closed->count; i++) {
        mf_put_list_item(&list, mf_text(ctx, operations[i]));
        if (i <= MAX_NAMED_OPERATIONS)
            mf_putf(&head, "%s%s", i > 0 ? "-" : "",
                    i < MAX_NAMED_OPERATIONS ? mf_text(ctx, operations[i]) : "...");
    }
    const mf_node *known = known_chain_of(all->all->patterns, operations, closed->count);
    const char *detail = mf_node_text(known, "name", mf_buffer_text(&head));
    const chain_name named = {saving_named(all, CAUSE_UNFUSED_CHAIN, mf_intern(ctx, detail)),
                              mf_intern(ctx, mf_buffer_text(&list)),
                              mf_node_text(known, "fused", NULL)};
    *MF_PUSH(ctx, &self->names) = named;
    return &self->names.items[index];
}

/* The fused kernel moves its bytes at the chain's own rate, and is no faster than any member. */
static void close_chain(chain_finder *self, chain *closed)
{
    review *all = self->review;
    if (closed->count < 2)
        return;
    saving_example run = {
        .launch_count = (int64_t)closed->count, .like_share = NAN, .like_bytes = NAN};
    double longest_ns = 0, sized_ns = 0;
    for (size_t i = 0; i < closed->count; i++) {
        const member *own = member_of(self, closed->rows[i]);
        const int64_t duration_ns = all->durations_ns[closed->rows[i]];
        run.run_ns = mf_add_ns(run.run_ns, duration_ns);
        longest_ns = fmax(longest_ns, (double)duration_ns);
        sized_ns += own->has_bytes ? (double)duration_ns : 0;
        run.bytes += own->has_bytes ? own->read_bytes + own->written_bytes : 0;
    }
    double fused_ns = UNSHAPED_PASSES * longest_ns;
    if (2 * sized_ns > (double)run.run_ns) {
        run.bytes_after = fused_bytes(self, closed);
        fused_ns = fmax(longest_ns, sized_ns * run.bytes_after / run.bytes);
    } else if (closed->count >= LEAST_UNSHAPED_MEMBERS) {
        run.bytes = run.bytes_after = NAN;
    } else {
        return;
    }
    if (fused_ns >= (double)run.run_ns || run.bytes_after >= run.bytes)
        return;
    run.saved_ns = run.run_ns - scaled_int(fused_ns, 1);
    const chain_name *named = name_chain(self, closed);
    book_run(all, named->saving, closed->rows, closed->count, run.saved_ns);
    saving_example *shown = &all->savings.items[named->saving].example;
    const bool has_bytes = !isnan(run.bytes), had_bytes = shown->bytes > 0;
    if (has_bytes == had_bytes ? run.saved_ns > shown->saved_ns : has_bytes) {
        *shown = run;
        shown->kernels = named->operations;
        shown->module = module_of_chain(self, closed);
        shown->fused = named->fused;
    }
}

static void add_launch(chain_finder *self, chain *open, uint32_t row)
{
    const review *all = self->review;
    const member *next = member_of(self, row);
    const int64_t duration_ns = all->durations_ns[row];
    const bool is_fusable = next->is_fusable && duration_ns >= 0;
    if (open->count > 0 && (!is_fusable || !continues(self, open, row))) {
        if (duration_ns < open->longest_ns / BYSTANDER_FACTOR &&
            stage_of_launch(all, row) == self->other_stage)
            return;
        close_chain(self, open);
        open->count = 0;
        open->longest_ns = 0;
    } else if (open->count > 0 && repeats(self, open, next) &&
               duration_ns >= open->longest_ns / BYSTANDER_FACTOR) {
        const uint32_t first = open->rows[--open->count];
        close_chain(self, open);
        open->rows[0] = first;
        open->count = 1;
        open->longest_ns = all->durations_ns[first];
    }
    if (is_fusable) {
        open->rows[open->count++] = row;
        open->longest_ns = MF_MAX(open->longest_ns, duration_ns);
    }
}

void find_chains(review *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *tasks = self->all->tasks;
    chain_finder finder = {self,
                           MF_NEW(ctx, member, self->index->kinds.count),
                           mf_find_ints(tasks, "start_ns"),
                           mf_find_ints(tasks, "end_ns"),
                           mf_find_ints(tasks, "step"),
                           mf_groups_create(ctx, 1),
                           mf_intern(ctx, MF_STAGE_NAME_OTHER)};
    MF_VECTOR(chain) open = {0}; /* by lane */
    for (uint32_t row = 0; row < self->all->launches.count; row++) {
        /* Without a timeline, collectives are the only launches known to be on other streams. */
        if (task_of_launch(self, row) == NO_TASK &&
            kind_of_launch(self->index, row)->rated.cost.is_communication)
            continue;
        const uint32_t lane = lane_of_launch(self, row);
        while (open.count <= lane)
            (void)MF_PUSH(ctx, &open);
        add_launch(&finder, &open.items[lane], row);
    }
    for (size_t lane = 0; lane < open.count; lane++)
        close_chain(&finder, &open.items[lane]);
    mf_free(ctx, finder.members);
}
