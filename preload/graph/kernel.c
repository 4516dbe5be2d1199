#include "preload/graph/kernel.h"
#include "preload/host/files.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

struct inquiry {
    struct bp_image *image;
    const char *folder;
    int process;
    uint32_t submitted, completed, polling; /* of one io_uring */
};

/* What follows `label` in the line, or NULL. */
static const char *after(const char *line, const char *label)
{
    const char *found = strstr(line, label);
    return found ? found + strlen(label) : NULL;
}

static void keep(struct inquiry *inquiry, uintptr_t word)
{
    if (bp_image_region(inquiry->image, word & bp_address_mask(inquiry->image->machine)))
        BP_IMAGE_ADD(inquiry->image, kept_words, (struct bp_kept_word){word, BP_STEP_KERNEL});
}

/* Of an epoll descriptor or an io_uring. */
static void read_details(char *line, void *argument)
{
    struct inquiry *inquiry = argument;
    const char *value;
    if ((value = after(line, " data:")))
        keep(inquiry, strtoul(value, NULL, 16));
    else if ((value = after(line, "SqHead:")))
        inquiry->submitted = (uint32_t)strtoul(value, NULL, 10);
    else if ((value = after(line, "CqTail:")))
        inquiry->completed = (uint32_t)strtoul(value, NULL, 10);
    else
        inquiry->polling += after(line, " op=") != NULL;
}

static void read_event_queue(struct inquiry *inquiry, int descriptor)
{
    char path[96];
    (void)snprintf(path, sizeof path, "%s/fdinfo/%d", inquiry->folder, descriptor);
    inquiry->submitted = inquiry->completed = inquiry->polling = 0;
    bp_each_line(path, read_details, inquiry);
    /* One request may complete many times. */
    int32_t pending = (int32_t)(inquiry->submitted - inquiry->completed);
    inquiry->image->hidden_pointers +=
        pending > (int32_t)inquiry->polling ? (uint32_t)pending : inquiry->polling;
}

static ssize_t peek_into_pipe(int pipe, void *bytes, size_t size)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    fcntl(copy[1], F_SETPIPE_SZ, fcntl(pipe, F_GETPIPE_SZ));
    ssize_t got = tee(pipe, copy[1], size, SPLICE_F_NONBLOCK) > 0 ? read(copy[0], bytes, size) : -1;
    close(copy[0]);
    close(copy[1]);
    return got;
}

static int socket_option(int socket, int name)
{
    int value = -1;
    getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
    return value;
}

/* Only the first of several datagrams can be seen, and peeking would move a peek offset. */
static ssize_t peek_into_socket(struct inquiry *inquiry, int socket, void *bytes, size_t size)
{
    enum { MOST_DATAGRAMS = 512 };
    if (socket_option(socket, SO_DOMAIN) != AF_UNIX || socket_option(socket, SO_PEEK_OFF) >= 0)
        return -1;
    ssize_t got = recv(socket, bytes, size, MSG_PEEK | MSG_DONTWAIT);
    size_t before = inquiry->image->kept_words.count;
    for (ssize_t at = 0; socket_option(socket, SO_TYPE) != SOCK_STREAM && at + 8 <= got; at += 8)
        keep(inquiry, bp_word_at((uintptr_t)bytes + (size_t)at));
    if (inquiry->image->kept_words.count > before)
        inquiry->image->hidden_pointers += MOST_DATAGRAMS;
    return got;
}

static void read_unread_bytes(struct inquiry *inquiry, int descriptor, bool is_pipe)
{
    int own = inquiry->process < 0 ? descriptor
                                   : (int)syscall(SYS_pidfd_getfd, inquiry->process, descriptor, 0);
    int size = 0;
    char *bytes = own >= 0 && ioctl(own, FIONREAD, &size) == 0 && size >= (int)sizeof(uintptr_t)
                      ? bp_memory_map((size_t)size)
                      : NULL;
    ssize_t got = !bytes    ? 0
                  : is_pipe ? peek_into_pipe(own, bytes, (size_t)size)
                            : peek_into_socket(inquiry, own, bytes, (size_t)size);
    for (ssize_t at = 0; at + (ssize_t)sizeof(uintptr_t) <= got; at++)
        keep(inquiry, bp_word_at((uintptr_t)bytes + (size_t)at));
    if (is_pipe && got >= 0 && got < size)
        inquiry->image->hidden_pointers += (size_t)(size - got) / sizeof(uintptr_t);
    bp_memory_unmap(bytes);
    if (inquiry->process >= 0 && own >= 0)
        close(own);
}

static void read_descriptor(int descriptor, void *argument)
{
    struct inquiry *inquiry = argument;
    char path[96], target[32] = "";
    (void)snprintf(path, sizeof path, "%s/fd/%d", inquiry->folder, descriptor);
    if (readlink(path, target, sizeof target - 1) < 0 || target[0] == '/')
        return;
    if (after(target, "[eventpoll]") || after(target, "[io_uring]"))
        read_event_queue(inquiry, descriptor);
    else if (after(target, "pipe:") || after(target, "socket:"))
        read_unread_bytes(inquiry, descriptor, target[0] == 'p');
}

/* "signal: NUMBER/VALUE" */
static void read_timer(char *line, void *inquiry)
{
    const char *value = after(line, "signal:") ? after(line, "/") : NULL;
    if (value)
        keep(inquiry, strtoul(value, NULL, 16));
}

void bp_image_add_kernel_words(struct bp_image *image, const char *folder, int process)
{
    struct inquiry inquiry = {.image = image, .folder = folder, .process = process};
    char path[96];
    /* Only the whole process's folder has them. */
    (void)snprintf(path, sizeof path, "%s/../../timers", folder);
    bp_each_line(process < 0 ? "/proc/self/timers" : path, read_timer, &inquiry);
    (void)snprintf(path, sizeof path, "%s/fd", folder);
    bp_each_numbered_file(path, read_descriptor, &inquiry);
}
