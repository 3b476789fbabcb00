#include <moeflow/sdk/draft/torch_file.h>
#include <string.h>

#define MAX_PICKLE_BYTES 65536

typedef struct value {
    enum { OTHER, MARK, NUMBER, TEXT, TUPLE } kind;
    int64_t number;
    const char *text; /* also the name of a global, without its module */
    const struct value *items;
    size_t count;
} value;

typedef struct machine {
    mf_context *ctx;
    mf_bytes rest;
    bool has_failed;
    MF_VECTOR(value) stack, memo;
    mf_tensors *tensors;
} machine;

/* NULL, and failure, past the end. */
static const char *take(machine *self, size_t size_bytes)
{
    self->has_failed |= size_bytes > self->rest.size;
    if (self->has_failed)
        return NULL;
    self->rest = (mf_bytes){self->rest.data + size_bytes, self->rest.size - size_bytes};
    return self->rest.data - size_bytes;
}

static uint64_t take_number(machine *self, size_t size_bytes)
{
    const char *data = size_bytes <= sizeof(uint64_t) ? take(self, size_bytes) : NULL;
    self->has_failed |= !data;
    return data ? mf_little_endian(data, size_bytes) : 0;
}

static value take_text(machine *self, size_t size_bytes)
{
    const char *data = take(self, size_bytes);
    return (value){TEXT, .text = data ? mf_copy_text(self->ctx, data, size_bytes) : ""};
}

static value take_line(machine *self)
{
    const char *end = memchr(self->rest.data, '\n', self->rest.size);
    const value line = take_text(self, end ? (size_t)(end - self->rest.data) : SIZE_MAX);
    take(self, 1);
    return line;
}

static void push(machine *self, value pushed)
{
    *MF_PUSH(self->ctx, &self->stack) = pushed;
}

static value pop(machine *self)
{
    self->has_failed |= self->stack.count == 0;
    return self->stack.count > 0 ? self->stack.items[--self->stack.count] : (value){OTHER};
}

static value pop_tuple(machine *self, size_t count)
{
    value *items = MF_NEW(self->ctx, value, count);
    for (size_t i = count; i-- > 0;)
        items[i] = pop(self);
    return (value){TUPLE, .items = items, .count = count};
}

static value pop_to_mark(machine *self)
{
    size_t count = 0;
    while (count < self->stack.count &&
           self->stack.items[self->stack.count - 1 - count].kind != MARK)
        count++;
    const value tuple = pop_tuple(self, count);
    pop(self);
    return tuple;
}

static void remember(machine *self, uint64_t index)
{
    self->has_failed |= index >= MAX_PICKLE_BYTES;
    if (self->has_failed)
        return;
    const value top = pop(self);
    push(self, top);
    while (self->memo.count < index)
        *MF_PUSH(self->ctx, &self->memo) = (value){OTHER};
    if (index < self->memo.count)
        self->memo.items[index] = top;
    else
        *MF_PUSH(self->ctx, &self->memo) = top;
}

static void recall(machine *self, uint64_t index)
{
    if (self->memo.items && index < self->memo.count)
        push(self, self->memo.items[index]);
    else
        self->has_failed = true;
}

static bool copy_numbers(const value *tuple, size_t count, int64_t *numbers)
{
    if (tuple->kind != TUPLE || tuple->count != count || count > MF_MAX_TENSOR_DIMENSIONS)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (tuple->items[i].kind != NUMBER)
            return false;
        numbers[i] = tuple->items[i].number;
    }
    return true;
}

/* The arguments of a tensor are (storage, offset, shape, strides, ...), and its storage is
 * ("storage", type, key, ...). Newer types have an untyped storage, and are the seventh
 * argument. In a dict, the tensor's key lies below it on the stack. */
static void note_call(machine *self)
{
    const value arguments = pop(self);
    const value function = pop(self);
    const char *key = self->stack.count > 0 ? self->stack.items[self->stack.count - 1].text : NULL;
    push(self, (value){OTHER});
    if (mf_equal(function.text, "OrderedDict"))
        return;
    const value *items = arguments.items;
    self->has_failed |= !function.text || !mf_starts_with(function.text, "_rebuild_tensor") ||
                        arguments.count < 4 || items[0].count < 3 || !items[0].items[1].text ||
                        !items[0].items[2].text || items[1].kind != NUMBER;
    if (self->has_failed || !items)
        return;
    mf_tensor *tensor = MF_PUSH(self->ctx, self->tensors);
    *tensor = (mf_tensor){items[0].items[2].text, items[0].items[1].text, items[1].number,
                          items[2].count, .key = key};
    if (mf_equal(function.text, "_rebuild_tensor_v3") && arguments.count > 6 && items[6].text)
        tensor->storage_type = items[6].text;
    self->has_failed |= !copy_numbers(&items[2], tensor->dimension_count, tensor->sizes) ||
                        !copy_numbers(&items[3], tensor->dimension_count, tensor->strides);
}

/* Returns false for an opcode that pushes no constant. */
static bool push_constant(machine *self, unsigned char opcode)
{
    switch (opcode) {
    case 'K':
    case 'M':
    case 'J':
        push(self, (value){NUMBER, (int64_t)take_number(self, opcode == 'K'   ? 1
                                                              : opcode == 'M' ? 2
                                                                              : 4)});
        return true;
    case 0x8a: /* LONG1 */
        push(self, (value){NUMBER, (int64_t)take_number(self, take_number(self, 1))});
        return true;
    case 'X':
    case 'U':
    case 0x8c: /* SHORT_BINUNICODE */
        push(self, take_text(self, take_number(self, opcode == 'X' ? 4 : 1)));
        return true;
    case 'G': /* BINFLOAT */
        take(self, sizeof(double));
        push(self, (value){OTHER});
        return true;
    case ')':
        push(self, (value){TUPLE});
        return true;
    case 'c':
        take_line(self);
        push(self, take_line(self));
        return true;
    case '(':
        push(self, (value){MARK});
        return true;
    case ']':
    case '}':
    case 'N':
    case 0x88: /* NEWTRUE */
    case 0x89: /* NEWFALSE */
        push(self, (value){OTHER});
        return true;
    default:
        return false;
    }
}

static void step(machine *self, unsigned char opcode)
{
    switch (opcode) {
    case 0x80: /* PROTO */
    case 0x95: /* FRAME */
        take(self, opcode == 0x80 ? 1 : 8);
        break;
    case 'q':
    case 'r':
        remember(self, take_number(self, opcode == 'q' ? 1 : 4));
        break;
    case 0x94: /* MEMOIZE */
        remember(self, self->memo.count);
        break;
    case 'h':
    case 'j':
        recall(self, take_number(self, opcode == 'h' ? 1 : 4));
        break;
    case 't':
        push(self, pop_to_mark(self));
        break;
    case 0x85: /* TUPLE1 to TUPLE3 */
    case 0x86:
    case 0x87:
        push(self, pop_tuple(self, opcode - 0x84U));
        break;
    case 0x93: /* STACK_GLOBAL */
        push(self, pop_tuple(self, 2).items[1]);
        break;
    case 'e':
    case 'u':
        pop_to_mark(self);
        break;
    case 'a':
    case 's':
        pop_tuple(self, opcode == 'a' ? 1 : 2);
        break;
    case 'Q': /* a storage stays the tuple that names it */
        break;
    case 'R':
        note_call(self);
        break;
    default:
        self->has_failed |= !push_constant(self, opcode);
    }
}

bool mf_read_tensor_shapes(mf_context *ctx, mf_bytes pickle, mf_tensors *tensors)
{
    machine self = {ctx, pickle, pickle.size > MAX_PICKLE_BYTES, .tensors = tensors};
    for (const char *opcode; (opcode = take(&self, 1)) != NULL && *opcode != '.';)
        step(&self, (unsigned char)*opcode);
    return !self.has_failed && tensors->count > 0;
}
