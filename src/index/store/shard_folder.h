#pragma once

#include "io/database/shard_folder.h"

#define manifest_read(folder, into) manifest_parse(folder, into, error)
