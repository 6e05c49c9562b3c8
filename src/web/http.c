/* libmicrohttpd is loaded on first use, because it brings in a TLS library whose loading would take
 * longer than a lookup. */
#include "web/pool.h"

#include "base/text.h"
#include "index/query/for_job.h"
#include "io/file.h"
#include "io/library.h"
#include "job/report_sink.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <unistd.h>

#define LIBRARY "libmicrohttpd.so.12"
#define REQUEST_MAX (32 * KIB)
#define CONNECTIONS_MAX 256U
#define IDLE_SECONDS 30U
#define STEP_MS 100

/* clang-format off */
#define FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_get_connection_values_n) \
    X(MHD_lookup_connection_value) X(MHD_create_response_from_buffer) \
    X(MHD_create_response_from_fd64) X(MHD_add_response_header) X(MHD_queue_response) \
    X(MHD_destroy_response)
/* clang-format on */

typedef struct {
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } lib;
    explorer_pool pool;
} http_server;

static enum MHD_Result add_parameter(void *asked, enum MHD_ValueKind kind, const char *name,
                                     size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    BUFFER_ADD(parameter, &((request *)asked)->parameters, {name, name_size},
               {value ? value : "", value_size});
    return MHD_YES;
}

/* Another site's name that is made to lead to 127.0.0.1 must not let its pages read the index. The
 * port may be that of a tunnel. */
static bool is_own_host(const char *header) {
    span host = span_of(header ? header : "");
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

static struct MHD_Response *make_response(http_server *server, request *asked, reply_file *file) {
    buffer *text = &asked->body.text;
    if (!asked->is_refusal && (file->size || text->size >= asked->body.limit))
        printer_flush(&asked->body);
    if (!asked->is_refusal && failed(&file->error))
        request_refuse(asked, MHD_HTTP_INTERNAL_SERVER_ERROR, failure_message(&file->error));
    if (text->failed)
        return NULL;
    if (asked->is_refusal || !file->size)
        return server->lib.MHD_create_response_from_buffer(text->size, text->data,
                                                           MHD_RESPMEM_MUST_COPY);
    struct MHD_Response *response = server->lib.MHD_create_response_from_fd64(file->size, file->fd);
    if (response)
        file->fd = -1; /* the response closes it */
    return response;
}

static enum MHD_Result send_reply(http_server *server, struct MHD_Connection *connection,
                                  request *asked) {
    struct MHD_Response *response = make_response(server, asked, asked->body.context);
    if (!response)
        return MHD_NO;
    const char *const HEADERS[][2] = {
        {"Content-Type", asked->type},
        {"Allow", "GET, HEAD"},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"}};
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        server->lib.MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    enum MHD_Result result = server->lib.MHD_queue_response(connection, asked->status, response);
    server->lib.MHD_destroy_response(response);
    return result;
}

/* NOLINTBEGIN(readability-non-const-parameter): the library sets this signature */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size;
    http_server *server = context;
    bool only_reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    /* A reply to the first call, before the request has ended, would close the connection. */
    if (only_reads && !*state) {
        *state = context;
        return MHD_YES;
    }
    const fendex_job *job = server->pool.job;
    reply_file file = {job->options.tmp, -1};
    /* The replies that wait in memory get about a quarter of it. */
    size_t limit = MAX(job_budget(job, FOR_ONLY_PART) / 4 / CONNECTIONS_MAX, 32 * KIB);
    request asked = {path, .body = {.drain = drain_to_file, .limit = limit, .context = &file}};
    server->lib.MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter,
                                            &asked);
    if (!is_own_host(server->lib.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        request_refuse(&asked, MHD_HTTP_FORBIDDEN, "the Host is not this server's");
    else if (!only_reads)
        request_refuse(&asked, MHD_HTTP_METHOD_NOT_ALLOWED, "the explorer only reads");
    else if (asked.parameters.failed)
        request_refuse(&asked, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
    else
        explorers_answer(&server->pool, &asked);
    enum MHD_Result result = send_reply(server, connection, &asked);
    if (file.fd >= 0)
        close(file.fd);
    buffer_free(&asked.parameters);
    buffer_free(&asked.body.text);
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

void serve_explorer(fendex_job *job, printer *to) {
    failure *error = &job->error;
    http_server server = {.pool = {job, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}};
    fendex_index_close(job_open_index(job, job_input_path(job, 0), true));
    if (failed(error) ||
        !library_load(LIBRARY, FUNCTIONS(LIBRARY_NAME), &server.lib, "serve", error))
        return;
    unsigned port = 0;
    int fd = listen_on((uint16_t)job->options.port, &port, error);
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
    print_format(to, "http://127.0.0.1:%u/\n", port);
    report_flush(to);
    job_notice(job, false, "open that address in a browser; Ctrl-C stops the explorer");
    while (!failed(error))
        usleep(STEP_MS * 1000);
    /* Being stopped is how a server ends. */
    if (failure_status(error) == FENDEX_CANCELLED)
        error->status = FENDEX_OK;
    server.lib.MHD_stop_daemon(daemon);
    explorers_free(&server.pool);
}
