/* tests/differential/signatures.h: random block types, and the text that declares and calls one. */
#pragma once
#include "tests/differential/draft.h"

extern const struct type type_u64;

/* A type that a block may capture. */
const struct type *choose_variable_type(struct draft *draft);
/* Fills draft->signatures, and declares block_ID and invoke_ID for each. */
void declare_signatures(struct draft *draft);
const struct signature *choose_signature(struct draft *draft);

const char *result_name(const struct signature *signature);
/* "u8 NAME_0, f64 NAME_1, ...", after `first` unless that is NULL. */
const char *parameter_list(const struct signature *signature, const char *first, const char *name);
/* Statements that mix every argument into `hash`. */
void write_argument_folding(struct text *text, const struct signature *signature, const char *name,
                            const char *hash);
/* A statement that makes `call`, and mixes any result into `hash`. */
const char *folded_call(const struct signature *signature, const char *call, const char *hash);
void write_return(struct text *text, const struct signature *signature, const char *hash);
/* Adds an item to a list that commas separate. */
const char *list_add(const char *list, const char *item);
