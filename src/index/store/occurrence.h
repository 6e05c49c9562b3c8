#pragma once

#include "scan/occurrence.h"
