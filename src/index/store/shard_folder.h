#pragma once

#include "io/database/shard_folder.h"
