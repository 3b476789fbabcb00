#include "formula.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define NAME_BYTES 64
#define MAX_DEPTH 64
#define TENSOR_FUNCTIONS "numel,bytes,size,packing,rank,has,dim,value,broadcast"
#define NUMBER_FUNCTIONS "min,max,pow,ceil,floor,known,if"

typedef struct parser {
    const char *at;
    const formula_scope *scope;
    int depth;
    const char *problem, *problem_place;
} parser;

/* Tensors in a row: one slot, or all inputs or outputs. */
typedef struct tensor_range {
    const tensor *first;
    size_t count;
} tensor_range;

static double read_comparison(parser *self);

/* Ends the reading: what is left reads as nothing. */
static double reject(parser *self, const char *problem)
{
    if (!self->problem) {
        self->problem = problem;
        self->problem_place = self->at;
    }
    self->at = "";
    return NAN;
}

static bool take(parser *self, const char *token)
{
    self->at += strspn(self->at, " \t\n");
    const bool is_there = mf_starts_with(self->at, token);
    self->at += is_there ? strlen(token) : 0;
    return is_there;
}

static void expect(parser *self, const char *token)
{
    if (!take(self, token))
        reject(self, *token == ',' ? "expected a comma" : "expected \")\"");
}

/* Copies the name that stands next, and returns its end. */
static const char *peek_name(parser *self, char name[NAME_BYTES])
{
    take(self, "");
    const size_t size_bytes = strspn(self->at, NAME_CHARACTERS);
    *(char *)mempcpy(name, self->at, MF_MIN(size_bytes, NAME_BYTES - 1)) = '\0';
    return self->at + size_bytes;
}

const tensor *formula_tensor(const char *name, const operands *tensors)
{
    const bool is_input = mf_starts_with(name, "in");
    if (!is_input && !mf_starts_with(name, "out"))
        return NULL;
    const char *digits = name + strlen(is_input ? "in" : "out");
    int64_t slot = 0;
    if (!mf_parse_int(digits, strlen(digits), &slot) || slot < 0)
        return NULL;
    return tensor_at(is_input ? &tensors->inputs : &tensors->outputs, (size_t)slot);
}

static tensor_range read_tensors(parser *self)
{
    const operands *tensors = self->scope->tensors;
    char name[NAME_BYTES];
    const char *end = peek_name(self, name);
    const tensor *one = formula_tensor(name, tensors);
    const tensor_list *all = mf_equal(name, "inputs") ? &tensors->inputs : &tensors->outputs;
    if (one || mf_list_contains("inputs,outputs", name))
        self->at = end;
    else
        reject(self, "expected a tensor: in0, in1, ..., out0, ..., inputs or outputs");
    return one ? (tensor_range){one, 1} : (tensor_range){tensor_at(all, 0), all->count};
}

/* The elements of the common shape; -1 when there is none. */
static double broadcast_elements(tensor_range range)
{
    double elements = NAN;
    for (int axis = -1; axis >= -MAX_RANK; axis--) {
        double common = NAN;
        for (const tensor *at = range.first; at < range.first + range.count; at++) {
            const double dim = tensor_dim(at, axis);
            if (isnan(common) || (common == 1 && !isnan(dim)))
                common = dim;
            else if (!isnan(dim) && dim != 1 && dim != common)
                return -1;
        }
        if (!isnan(common))
            elements = axis == -1 ? common : elements * common;
    }
    return elements;
}

static double measure_tensors(const char *function, tensor_range range)
{
    double elements = 0, bytes = 0, widest_bytes = NAN, rank = 0;
    for (const tensor *at = range.first; at < range.first + range.count; at++) {
        elements += at->elements;
        bytes += tensor_bytes(at);
        widest_bytes = fmax(widest_bytes, at->type.size_bytes);
        rank = fmax(rank, at->rank);
    }
    if (mf_equal(function, "numel"))
        return rank > 0 ? elements : NAN;
    if (mf_equal(function, "bytes"))
        return bytes;
    if (mf_equal(function, "size"))
        return widest_bytes;
    if (mf_equal(function, "packing"))
        return range.first->type.is_paired ? 2 : 1;
    if (mf_equal(function, "broadcast"))
        return broadcast_elements(range);
    return mf_equal(function, "has") ? rank > 0 : rank;
}

static double read_tensor_function(parser *self, const char *function)
{
    const tensor_range range = read_tensors(self);
    if (mf_equal(function, "value")) {
        const double fallback = take(self, ",") ? read_comparison(self) : NAN;
        return isnan(range.first->value) ? fallback : range.first->value;
    }
    if (!mf_equal(function, "dim"))
        return measure_tensors(function, range);
    expect(self, ",");
    const double axis = read_comparison(self);
    return fabs(axis) <= MAX_RANK ? tensor_dim(range.first, (int)axis) : NAN;
}

static double read_number_function(parser *self, const char *function)
{
    const double first = read_comparison(self);
    if (mf_equal(function, "known"))
        return !isnan(first);
    if (mf_list_contains("ceil,floor", function))
        return mf_equal(function, "ceil") ? ceil(first) : floor(first);
    expect(self, ",");
    const double second = read_comparison(self);
    if (mf_equal(function, "pow"))
        return isnan(first + second) ? NAN : pow(first, second);
    if (!mf_equal(function, "if")) {
        const double chosen = mf_equal(function, "min") ? fmin(first, second) : fmax(first, second);
        return isnan(first + second) ? NAN : chosen;
    }
    expect(self, ",");
    const double third = read_comparison(self);
    if (isnan(first))
        return NAN;
    return first != 0 ? second : third;
}

static double read_named(parser *self)
{
    char name[NAME_BYTES];
    const char *end = peek_name(self, name);
    if (end == self->at)
        return reject(self, "expected a number, a name or \"(\"");
    if (end[strspn(end, " ")] != '(') {
        for (size_t i = self->scope->variable_count; i-- > 0;) {
            if (mf_equal(self->scope->names[i], name)) {
                self->at = end;
                return self->scope->values[i];
            }
        }
        return reject(self, "unknown name");
    }
    const bool takes_tensors = mf_list_contains(TENSOR_FUNCTIONS, name);
    if (!takes_tensors && !mf_list_contains(NUMBER_FUNCTIONS, name))
        return reject(self, "unknown function");
    self->at = end;
    take(self, "(");
    const double value =
        takes_tensors ? read_tensor_function(self, name) : read_number_function(self, name);
    expect(self, ")");
    return value;
}

static double read_number(parser *self)
{
    const char *end = self->at + strspn(self->at, DIGITS ".");
    if (*end == 'e' || *end == 'E') {
        end += 1 + (end[1] == '+' || end[1] == '-');
        end += strspn(end, DIGITS);
    }
    double value = NAN;
    if (!mf_parse_real(self->at, (size_t)(end - self->at), &value))
        return reject(self, "not a number");
    self->at = end;
    return value;
}

static double read_factor(parser *self)
{
    double value = NAN;
    if (++self->depth > MAX_DEPTH) {
        reject(self, "nested too deeply");
    } else if (take(self, "-")) {
        value = -read_factor(self);
    } else if (take(self, "(")) {
        value = read_comparison(self);
        expect(self, ")");
    } else {
        value = strspn(self->at, DIGITS ".") > 0 ? read_number(self) : read_named(self);
    }
    self->depth--;
    return value;
}

static double read_product(parser *self)
{
    for (double value = read_factor(self);;) {
        if (take(self, "*"))
            value *= read_factor(self);
        else if (take(self, "/"))
            value /= read_factor(self);
        else if (take(self, "%"))
            value = fmod(value, read_factor(self));
        else
            return value;
    }
}

static double read_sum(parser *self)
{
    for (double value = read_product(self);;) {
        if (take(self, "+"))
            value += read_product(self);
        else if (take(self, "-"))
            value -= read_product(self);
        else
            return value;
    }
}

static double read_comparison(parser *self)
{
    static const struct {
        const char *sign;
        bool holds[3]; /* when less, equal and greater */
    } comparisons[] = {{"==", {false, true, false}}, {"!=", {true, false, true}},
                       {"<=", {true, true, false}},  {">=", {false, true, true}},
                       {"<", {true, false, false}},  {">", {false, false, true}}};
    const double left = read_sum(self);
    for (size_t i = 0; i < MF_COUNT_OF(comparisons); i++) {
        if (!take(self, comparisons[i].sign))
            continue;
        const double right = read_sum(self);
        if (isnan(left) || isnan(right))
            return NAN;
        return comparisons[i].holds[MF_COMPARE(left, right) + 1];
    }
    return left;
}

double formula_value(const char *text, const formula_scope *scope)
{
    return read_comparison(&(parser){.at = text, .scope = scope});
}

mf_status formula_check(mf_context *ctx, const mf_node *node, const formula_scope *scope)
{
    if (!node)
        return MF_OK;
    MF_TRY(mf_node_expect(ctx, node, MF_NODE_SCALAR));
    parser self = {.at = node->text, .scope = scope};
    read_comparison(&self);
    if (*self.at)
        reject(&self, "expected an operator");
    if (!self.problem)
        return MF_OK;
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < scope->variable_count; i++)
        mf_put_list_item(&names, scope->names[i]);
    mf_hint(ctx,
            "a formula has numbers, + - * / %%, comparisons, the names %s, and the "
            "functions " TENSOR_FUNCTIONS "," NUMBER_FUNCTIONS
            "; between [ ] or { }, quote one that has a comma",
            mf_buffer_text(&names));
    return mf_bad_config(ctx, node, "in the formula \"%.200s\", at character %zu: %s", node->text,
                         (size_t)(self.problem_place - node->text) + 1, self.problem);
}
