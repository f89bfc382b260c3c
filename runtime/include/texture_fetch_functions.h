/* Programs include this header for names that every .cu file already has. */
#include "builtin_types.h"
