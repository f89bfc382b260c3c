// The device math library. It must come before every standard header.
#pragma once

#include <cmath>
#include <math.h>
#include <stdlib.h>
