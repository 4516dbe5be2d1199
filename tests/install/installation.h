/* tests/install/installation.h: installs blockprof in the test's folder, and tries it there. */
#pragma once
#include "tests/support/command.h"

const char *const *joined(const char *const *first, const char *const *second);

/* Runs make in `folder` as a user would, untouched by the make that runs the tests. */
void run_make(const char *folder, const char *const *arguments);
struct command make_command(const char *folder, const char *const *arguments);
/* Makes `target` from the build under test, with settings such as "PREFIX=...". */
void make_target(const char *target, const char *setting, const char *other_setting);
/* Makes "dist", "deb" or "bundle" in the folder dist/, and returns the one file that it leaves. */
const char *make_release(const char *target);
/* Installs the build under test in the folder `name`, and returns its full path. */
const char *install_in(const char *name);

/* Profiles the example with the blockprof in `prefix`, from another folder and not as root. */
void expect_main_job_works(const char *prefix);
