#include "preload/tallies/state_file.h"
#include "preload/host/files.h"
#include "preload/tallies/output.h"
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    LONGEST_TEXT = 8192,
    RESIDENT_CHUNKS = 8,        /* the newest */
    ROOM_AFTER_TRIM = 16 * 1024 /* for threads that are still running */
};

static _Alignas(CACHE_LINE) struct bp_state_header no_state;
struct bp_state_header *bp_header = &no_state;
char *bp_chunks[BP_MOST_CHUNKS];
struct bp_site_record bp_no_site;

static size_t first_chunk, end_chunk;
static ino_t file_inode;
static bool was_cut;

static size_t chunk_count(void)
{
    return end_chunk - first_chunk;
}

static char *map_chunk(int file, size_t index, void *place)
{
    int flags = (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | (place ? MAP_FIXED : 0);
    void *chunk = mmap(place, BP_CHUNK_SIZE, PROT_READ | PROT_WRITE, flags, file,
                       file < 0 ? 0 : (off_t)(index * BP_CHUNK_SIZE));
    if (chunk == MAP_FAILED)
        return NULL;
    if (!index) /* reading ahead would zero pages that most programs never use */
        madvise(chunk, BP_CHUNK_SIZE, MADV_RANDOM);
    return chunk;
}

static char *grow_file(int file, size_t index)
{
    errno = posix_fallocate(file, (off_t)(index * BP_CHUNK_SIZE), BP_CHUNK_SIZE);
    return errno ? NULL : map_chunk(file, index, NULL);
}

static void remember_inode(int file)
{
    struct stat status;
    file_inode = fstat(file, &status) == 0 ? status.st_ino : 0;
}

static void create_file(void *chunk)
{
    int file = bp_output_claim();
    if (file < 0)
        return;
    remember_inode(file);
    /* Where files cannot be mapped, the profile is still written at the end. */
    if (!(*(char **)chunk = grow_file(file, 0)) && errno != ENODEV && errno != EINVAL) {
        int error = errno;
        unlink(bp_output_state_path());
        bp_output_give_up(error);
    }
    close(file);
}

/* -1 unless it is still ours, and whole. */
static int reopen_file(void)
{
    struct stat status;
    int file = open(bp_output_state_path(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0 || (fstat(file, &status) == 0 && status.st_ino == file_inode &&
                     (uint64_t)status.st_size >= bp_header->file_size))
        return file;
    close(file);
    errno = ENOENT;
    return -1;
}

static void extend_file(void *chunk)
{
    int file = reopen_file();
    if (file < 0)
        return;
    *(char **)chunk = grow_file(file, chunk_count());
    close(file);
}

void bp_state_set_aside(size_t index)
{
    if (index && index + RESIDENT_CHUNKS < chunk_count() &&
        index < bp_header->file_size / BP_CHUNK_SIZE)
        madvise(bp_chunks[first_chunk + index], BP_CHUNK_SIZE, MADV_DONTNEED);
}

/* `from_file` may be NULL. */
static bool add_chunk(void (*from_file)(void *chunk))
{
    char *chunk = NULL;
    if (end_chunk == BP_MOST_CHUNKS)
        return false;
    if (from_file)
        bp_with_files(from_file, &chunk);
    bool in_file = chunk != NULL;
    if (!in_file && !(chunk = map_chunk(-1, 0, NULL)))
        return false;
    if (!chunk_count())
        bp_header = (struct bp_state_header *)chunk;
    bp_chunks[end_chunk++] = chunk;
    bp_header->file_size += in_file ? BP_CHUNK_SIZE : 0;
    if (chunk_count() > RESIDENT_CHUNKS)
        bp_state_set_aside(chunk_count() - RESIDENT_CHUNKS - 1);
    return true;
}

void bp_state_open(bool saved)
{
    bp_output_forget();
    first_chunk = end_chunk;
    was_cut = false;
    bp_header = memset(&no_state, 0, sizeof no_state);
    add_chunk(saved ? create_file : NULL);
    bp_header->version = BP_STATE_VERSION;
    bp_header->base = (bp_ref)(first_chunk * BP_CHUNK_UNITS);
    bp_header->used = sizeof *bp_header;
    memcpy(bp_header->magic, BP_STATE_MAGIC, sizeof bp_header->magic);
}

bool bp_state_is_all_in_file(void)
{
    return bp_output_state_path() && bp_header->file_size == chunk_count() * BP_CHUNK_SIZE;
}

static bp_ref next_ref(void)
{
    return bp_header->base + (bp_ref)(bp_header->used / BP_UNIT);
}

bool bp_record_is_a(bp_ref ref, enum bp_record_type type)
{
    return bp_record_is_own(ref) && ref < next_ref() &&
           ((const struct bp_record *)bp_record_at(ref))->type == type;
}

static void publish(struct bp_record *record, enum bp_record_type type, size_t size)
{
    *record = (struct bp_record){(uint16_t)type, (uint16_t)(size / BP_UNIT)};
    bp_store(bp_header->used, bp_header->used + size);
}

static bool make_room(size_t size, size_t alignment)
{
    size_t capacity = chunk_count() * BP_CHUNK_SIZE;
    size_t start = bp_round_up(bp_header->used, alignment);
    if (start + size > capacity) {
        if (!capacity || !add_chunk(bp_state_is_all_in_file() ? extend_file : NULL))
            return false;
        start = capacity;
    }
    if (start > bp_header->used)
        publish(bp_record_at(next_ref()), BP_RECORD_PADDING, start - bp_header->used);
    return true;
}

bp_ref bp_record_add(enum bp_record_type type, const void *contents, size_t size, const char *text)
{
    size_t text_size = text ? strnlen(text, LONGEST_TEXT) : 0;
    bool is_hot = type == BP_RECORD_TALLY || type == BP_RECORD_SITE;
    size_t whole = bp_round_up(size + text_size + (text != NULL), BP_UNIT);
    if (bp_state_is_lost() || !make_room(whole, is_hot ? CACHE_LINE : BP_UNIT)) {
        bp_add(bp_header->dropped, 1);
        return 0;
    }
    bp_ref ref = next_ref();
    char *record = bp_record_at(ref);
    memcpy(mempcpy(record, contents, size), text ? text : "", text_size);
    publish((struct bp_record *)record, type, whole);
    return ref;
}

void bp_state_each(enum bp_record_type type, void (*visit)(void *record, void *), void *argument)
{
    for (bp_ref ref = bp_header->base + sizeof *bp_header / BP_UNIT; ref < next_ref();) {
        struct bp_record *record = bp_record_at(ref);
        if (record->type == type)
            visit(record, argument);
        ref += record->units ? record->units : 1;
        if (ref % BP_CHUNK_UNITS == 0)
            bp_state_set_aside(ref / BP_CHUNK_UNITS - first_chunk - 1);
    }
}

void bp_state_caveat(enum bp_caveat caveat)
{
    bp_header->caveats |= 1U << caveat;
}

void bp_state_trim_file(void)
{
    size_t kept = bp_round_up(bp_header->used + ROOM_AFTER_TRIM, (size_t)getpagesize()) -
                  (chunk_count() - 1) * BP_CHUNK_SIZE;
    if (kept < BP_CHUNK_SIZE)
        madvise(bp_chunks[end_chunk - 1] + kept, BP_CHUNK_SIZE - kept, MADV_REMOVE);
}

static bool can_reach_folder(void)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", bp_output_state_path());
    return stat(dirname(folder), &(struct stat){0}) == 0;
}

/* A process that has changed user or root cannot reach its file, which is none the worse. */
static void confirm_file(void *is_there)
{
    int file = reopen_file();
    *(bool *)is_there = file >= 0 || errno != ENOENT || !can_reach_folder();
    if (file < 0)
        return;
    posix_fallocate(file, 0, (off_t)bp_header->file_size);
    close(file);
}

bool bp_state_confirm_file(void)
{
    bool is_there = true;
    if (bp_output_state_path())
        bp_with_files(confirm_file, &is_there);
    return is_there;
}

static void rewrite_file(void *unused)
{
    (void)unused;
    unlink(bp_output_state_path());
    int file = bp_output_create(bp_output_state_path());
    if (file < 0)
        return;
    remember_inode(file);
    bp_header->file_size = 0;
    for (size_t i = 0; i < chunk_count(); i++) {
        char *chunk = bp_chunks[first_chunk + i];
        if (!bp_write_all(file, chunk, BP_CHUNK_SIZE) || !map_chunk(file, i, chunk))
            break;
        bp_header->file_size += BP_CHUNK_SIZE;
    }
    close(file);
}

void bp_state_restore_file(void)
{
    if (bp_output_state_path())
        bp_with_files(rewrite_file, NULL);
}

bool bp_state_survive_fault(uintptr_t address)
{
    for (size_t i = 0; i < bp_peek(end_chunk); i++) {
        if (address - (uintptr_t)bp_chunks[i] < BP_CHUNK_SIZE) {
            if (i >= first_chunk)
                bp_poke(was_cut, true);
            return map_chunk(-1, 0, bp_chunks[i]) != NULL;
        }
    }
    return false;
}

/* A file that was cut and has grown again raises no fault, but reads as zero. */
bool bp_state_is_lost(void)
{
    return bp_peek(bp_header->version) != BP_STATE_VERSION || bp_peek(was_cut);
}
