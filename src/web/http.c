/* libmicrohttpd is loaded on first use, because it brings in a TLS library whose loading would take
 * longer than a lookup. */
#include "web/pool.h"

#include "base/text.h"
#include "io/file.h"
#include "io/library.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libmicrohttpd.so.12"
#define REQUEST_MAX (32 * KIB)
#define CONNECTIONS_MAX 256U
#define IDLE_SECONDS 30U
#define STEP_MS 100

/* clang-format off */
#define FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_get_connection_values) \
    X(MHD_lookup_connection_value_n) X(MHD_create_response_from_buffer) \
    X(MHD_create_response_from_fd64) X(MHD_add_response_header) X(MHD_queue_response) \
    X(MHD_destroy_response)
/* clang-format on */

typedef struct {
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } lib;
    struct MHD_Connection *connection; /* that is being answered; each has a copy of this struct */
    explorer_pool *pool;
} http_server;

static span find_value(const http_server *server, enum MHD_ValueKind kind, const char *name) {
    span value = {0};
    server->lib.MHD_lookup_connection_value_n(server->connection, kind, name, strlen(name),
                                              &value.data, &value.size);
    return value.data ? value : span_of("");
}

static span parameter(const void *server, const char *name) {
    return find_value(server, MHD_GET_ARGUMENT_KIND, name);
}

static enum MHD_Result list_name(void *names, enum MHD_ValueKind kind, const char *name,
                                 const char *value) {
    (void)kind, (void)value;
    append_terminated(names, span_of(name));
    return MHD_YES;
}

/* Another site's name that is made to lead to 127.0.0.1 must not let its pages read the index. The
 * port may be that of a tunnel. */
static bool has_own_host(const http_server *server) {
    span host = find_value(server, MHD_HEADER_KIND, "Host");
    span name = span_head(host, strcspn(host.data, ":"));
    uint64_t port;
    return text_is_any(name, "127.0.0.1 localhost") &&
           (name.size == host.size || text_to_count(span_from(host, name.size + 1), &port));
}

/* A long reply is written to a file without a name, and streamed from there. So a client that stops
 * reading holds neither memory nor a lock on the index. */
typedef struct {
    const char *folder;
    int fd;
    uint64_t size;
    failure error;
} reply_file;

static void drain_to_file(printer *body) {
    reply_file *file = body->context;
    if (file->fd < 0 && !failed(&file->error))
        file->fd = file_create_unnamed(file->folder, &file->error);
    if (buffer_ok(&body->text, &file->error) && !failed(&file->error))
        file_write(file->fd, buffer_span(&body->text), file->size, "a temporary file",
                   &file->error);
    file->size += body->text.size;
    body->text.size = 0;
}

static struct MHD_Response *make_response(http_server *server, reply *answer, reply_file *file) {
    buffer *text = &answer->body.text;
    if (!answer->is_refusal && (file->size || text->size >= answer->body.limit))
        printer_flush(&answer->body);
    if (!answer->is_refusal && failed(&file->error))
        reply_refuse(answer, MHD_HTTP_INTERNAL_SERVER_ERROR, failure_message(&file->error));
    if (text->failed)
        return NULL;
    if (answer->is_refusal || !file->size)
        return server->lib.MHD_create_response_from_buffer(text->size, text->data,
                                                           MHD_RESPMEM_MUST_COPY);
    struct MHD_Response *response = server->lib.MHD_create_response_from_fd64(file->size, file->fd);
    if (response)
        file->fd = -1; /* the response closes it */
    return response;
}

static enum MHD_Result send_reply(http_server *server, reply *answer, reply_file *file) {
    struct MHD_Response *response = make_response(server, answer, file);
    if (!response)
        return MHD_NO;
    const char *const HEADERS[][2] = {
        {"Content-Type", answer->type},
        {"Allow", "GET, HEAD"},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"}};
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        server->lib.MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    enum MHD_Result result =
        server->lib.MHD_queue_response(server->connection, answer->status, response);
    server->lib.MHD_destroy_response(response);
    return result;
}

/* NOLINTBEGIN(readability-non-const-parameter): the library sets this signature */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size;
    http_server *server = (http_server[]){*(const http_server *)context};
    bool only_reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    /* A reply to the first call, before the request has ended, would close the connection. */
    if (only_reads && !*state) {
        *state = context;
        return MHD_YES;
    }
    server->connection = connection;
    buffer names = {0};
    server->lib.MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, list_name, &names);
    reply_file file = {server->pool->tmp, -1};
    /* The replies that wait in memory get about a quarter of it. */
    reply answer = {.body = {.drain = drain_to_file,
                             .limit = MAX(server->pool->memory / 4 / CONNECTIONS_MAX, 32 * KIB),
                             .context = &file}};
    if (!has_own_host(server))
        reply_refuse(&answer, MHD_HTTP_FORBIDDEN, "the Host is not this server's");
    else if (!only_reads)
        reply_refuse(&answer, MHD_HTTP_METHOD_NOT_ALLOWED, "the explorer only reads");
    else if (names.failed)
        reply_refuse(&answer, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
    else
        explorers_answer(server->pool, &(request){path, parameter, server, buffer_span(&names)},
                         &answer);
    buffer_free(&names);
    enum MHD_Result result = send_reply(server, &answer, &file);
    if (file.fd >= 0)
        close(file.fd);
    buffer_free(&answer.body.text);
    return result;
}
/* NOLINTEND(readability-non-const-parameter) */

static int listen_on(uint16_t port, unsigned *taken, failure *error) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0) {
        *taken = ntohs(address.sin_port);
        return fd;
    }
    fail(error, FENDEX_IO_ERROR, "cannot listen on port %u: %s; --port 0 takes a free one", port,
         strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

void http_serve(uint16_t port, explorer_pool *pool, listening_fn *on_listening, void *context,
                failure *error) {
    http_server server = {.pool = pool};
    unsigned taken = 0;
    int fd = library_load(LIBRARY, FUNCTIONS(LIBRARY_NAME), &server.lib, "serve", error)
                 ? listen_on(port, &taken, error)
                 : -1;
    if (fd < 0)
        return;
    struct MHD_Daemon *daemon = server.lib.MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        handle, &server, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)REQUEST_MAX, MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!daemon) {
        fail(error, FENDEX_IO_ERROR, "the server did not start");
        return;
    }
    on_listening(context, taken);
    while (!failed(error))
        usleep(STEP_MS * 1000);
    /* Being stopped is how a server ends. */
    if (failure_status(error) == FENDEX_CANCELLED)
        error->status = FENDEX_OK;
    server.lib.MHD_stop_daemon(daemon);
}
