/* Each spare slot goes to the expert whose copies are heaviest. With two slots on a rank that is
 * not enough: a heavy copy needs a light partner, and light ones run out. There the best pairing is
 * known, the heaviest with the lightest, so spare slots are handed on while that improves. */
#include "layout.h"

#include <stdlib.h>
#include <string.h>

/* How many of the heaviest copies, and of the lightest, are considered for a further one. */
#define RECEIVERS_PER_END 6
/* So many experts are asked for a slot: those whose copies stay lightest without it. */
#define DONOR_COUNT 6
#define MAX_PAIRS_RATED 250000
#define STRAIN_SQUARINGS 5

typedef struct copy {
    double tokens;
    uint32_t expert;
} copy;

typedef struct pairing {
    const job_shape *shape;
    const double *tokens;
    uint32_t *copies;
    copy *sorted; /* ascending */
    double *trial;
    double rank_mean_tokens;
    size_t rated_pair_count;
} pairing;

typedef struct rating {
    double busiest_tokens;
    /* The ranks' loads to a high power: the next load differs, so those near the top count too. */
    double strain;
} rating;

static int compare_copies(const void *a, const void *b)
{
    const copy *left = a;
    const copy *right = b;
    return left->tokens != right->tokens ? MF_COMPARE(left->tokens, right->tokens)
                                         : MF_COMPARE(left->expert, right->expert);
}

static void sort_copies(pairing *self)
{
    size_t count = 0;
    for (uint32_t expert = 0; expert < self->shape->expert_count; expert++) {
        for (size_t i = 0; i < self->copies[expert]; i++)
            self->sorted[count++] = (copy){self->tokens[expert] / self->copies[expert], expert};
    }
    qsort(self->sorted, count, sizeof(copy), compare_copies);
}

static rating rate_trial(pairing *self)
{
    const size_t pair_count = self->shape->rank_count;
    const double scale = 1 / self->rank_mean_tokens;
    rating found = {0};
    for (size_t i = 0; i < pair_count; i++) {
        const double tokens = self->trial[i] + self->trial[2 * pair_count - 1 - i];
        double power = tokens * scale;
        for (int squaring = 0; squaring < STRAIN_SQUARINGS; squaring++)
            power *= power;
        found.strain += power;
        found.busiest_tokens = MF_MAX(found.busiest_tokens, tokens);
    }
    self->rated_pair_count += pair_count;
    return found;
}

/* Merges `count` equal values into the first `filled` of `trial`. */
static size_t insert_copies(double *trial, size_t filled, double tokens, size_t count)
{
    size_t place = filled;
    while (place > 0 && trial[place - 1] > tokens)
        place--;
    memmove(trial + place + count, trial + place, (filled - place) * sizeof *trial);
    for (size_t i = 0; i < count; i++)
        trial[place + i] = tokens;
    return filled + count;
}

static rating rate_handover(pairing *self, uint32_t donor, uint32_t receiver)
{
    size_t filled = 0;
    for (const copy *each = self->sorted; each < self->sorted + slot_count_of(self->shape);
         each++) {
        self->trial[filled] = each->tokens;
        filled += each->expert != donor && each->expert != receiver;
    }
    const uint32_t fewer = self->copies[donor] - 1;
    const uint32_t more = self->copies[receiver] + 1;
    filled = insert_copies(self->trial, filled, self->tokens[donor] / fewer, fewer);
    insert_copies(self->trial, filled, self->tokens[receiver] / more, more);
    return rate_trial(self);
}

static size_t list_receivers(const pairing *self, uint32_t *receivers)
{
    const size_t last = slot_count_of(self->shape) - 1;
    size_t count = 0;
    for (size_t end = 0; end < 2; end++) {
        const size_t first = count;
        for (size_t i = 0; i <= last / 2 && count < first + RECEIVERS_PER_END; i++) {
            const uint32_t expert = self->sorted[end ? i : last - i].expert;
            if (self->copies[expert] < self->shape->rank_count &&
                (count == first || receivers[count - 1] != expert))
                receivers[count++] = expert;
        }
    }
    return count;
}

static size_t list_donors(const pairing *self, copy *donors)
{
    size_t count = 0;
    for (uint32_t expert = 0; expert < self->shape->expert_count; expert++) {
        if (self->copies[expert] < 2)
            continue;
        donors[count++] = (copy){self->tokens[expert] / (self->copies[expert] - 1), expert};
        qsort(donors, count, sizeof *donors, compare_copies);
        count = MF_MIN(count, DONOR_COUNT);
    }
    return count;
}

/* The busiest rank never gets busier than it is without any handover. */
static bool hand_on_slot(pairing *self, double *limit_tokens)
{
    sort_copies(self);
    for (size_t i = 0; i < slot_count_of(self->shape); i++)
        self->trial[i] = self->sorted[i].tokens;
    rating best = rate_trial(self);
    *limit_tokens = *limit_tokens > 0 ? *limit_tokens : best.busiest_tokens;
    uint32_t receivers[2 * RECEIVERS_PER_END];
    const size_t receiver_count = list_receivers(self, receivers);
    copy donors[DONOR_COUNT + 1];
    const size_t donor_count = list_donors(self, donors);
    uint32_t best_donor = EMPTY_SLOT;
    uint32_t best_receiver = EMPTY_SLOT;
    for (size_t d = 0; d < donor_count && self->rated_pair_count < MAX_PAIRS_RATED; d++) {
        const uint32_t donor = donors[d].expert;
        for (size_t i = 0; i < receiver_count; i++) {
            const rating tried =
                receivers[i] == donor ? best : rate_handover(self, donor, receivers[i]);
            if (tried.strain < best.strain && tried.busiest_tokens <= *limit_tokens) {
                best = tried;
                best_donor = donor;
                best_receiver = receivers[i];
            }
        }
    }
    if (best_donor == EMPTY_SLOT)
        return false;
    self->copies[best_donor]--;
    self->copies[best_receiver]++;
    return true;
}

static void suit_copies_to_pairs(mf_context *ctx, pairing *self)
{
    for (size_t expert = 0; expert < self->shape->expert_count; expert++)
        self->rank_mean_tokens += self->tokens[expert] / (double)self->shape->rank_count;
    self->sorted = MF_NEW(ctx, copy, slot_count_of(self->shape));
    self->trial = MF_NEW(ctx, double, slot_count_of(self->shape));
    for (double limit_tokens = 0; self->rank_mean_tokens > 0 && hand_on_slot(self, &limit_tokens);)
        continue;
    mf_free(ctx, self->sorted);
    mf_free(ctx, self->trial);
}

uint32_t *choose_copies(mf_context *ctx, const job_shape *shape, const double *tokens)
{
    uint32_t *copies = MF_NEW(ctx, uint32_t, shape->expert_count);
    for (size_t expert = 0; expert < shape->expert_count; expert++)
        copies[expert] = 1;
    for (size_t slot = shape->expert_count; slot < slot_count_of(shape); slot++) {
        size_t heaviest = 0;
        double heaviest_tokens = -1;
        for (size_t expert = 0; expert < shape->expert_count; expert++) {
            if (copies[expert] < shape->rank_count &&
                tokens[expert] / copies[expert] > heaviest_tokens) {
                heaviest = expert;
                heaviest_tokens = tokens[expert] / copies[expert];
            }
        }
        copies[heaviest]++;
    }
    if (shape->slots_per_rank == 2)
        suit_copies_to_pairs(ctx, &(pairing){shape, tokens, copies});
    return copies;
}
