/* analyzer/analysis/blame/names.h: what the names of functions suggest about ownership.
 * A name is split into words at punctuation and capitals. */
#pragma once
#include <stdbool.h>

/* subscribe and unsubscribe, queue_push and queue_pop, Job::Job and Job::~Job. */
bool bp_names_are_opposite(const char *taker, const char *giver);

/* cache_insert and cache_trim: two operations on one thing. */
bool bp_names_share_a_subject(const char *taker, const char *giver);

/* By convention, the caller of make_handler or dispatch_block_create owns the result. */
bool bp_name_hands_over(const char *name);
