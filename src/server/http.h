/* The explorer over HTTP, on the caller's thread and on 127.0.0.1 alone. */
#pragma once

#include "server/explorer.h"

typedef struct http_server http_server;

/* NULL on failure. */
http_server *http_start(uint16_t port, explorer *site, failure *error);
unsigned http_port(const http_server *server);

/* Answers what is waiting, or waits a moment. */
void http_step(http_server *server);
void http_stop(http_server *server);
