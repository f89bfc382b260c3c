// Macros that make a function one PTX instruction on NVIDIA, and expand to nothing elsewhere, so
// that the portable code after them runs. The operands are the function's parameters x, y and z;
// `out` and `in` are the register constraints of the result and of the operands.

#define COCL_UNARY(instruction, out, in) __asm__(instruction " %0, %1;" : out(result) : in(x))

#define COCL_BINARY(instruction, out, in) \
    __asm__(instruction " %0, %1, %2;" : out(result) : in(x), in(y))

#define COCL_TERNARY(instruction, out, in) \
    __asm__(instruction " %0, %1, %2, %3;" : out(result) : in(x), in(y), in(z))

#ifdef COCL_PTX
#define COCL_RETURN_PTX(T, ARITY, instruction, out, in) \
    { T result; ARITY(instruction, out, in); return result; }
#else
#define COCL_RETURN_PTX(T, ARITY, instruction, out, in) {}
#endif

// Puts the rounding modifier for the parameter `mode` between `name` and `types`. Every caller
// passes a constant, so one instruction remains.
#define COCL_RETURN_ROUNDED_PTX(T, ARITY, name, types, out, in)               \
    if (mode == COCL_RN) COCL_RETURN_PTX(T, ARITY, name ".rn" types, out, in) \
    if (mode == COCL_RZ) COCL_RETURN_PTX(T, ARITY, name ".rz" types, out, in) \
    if (mode == COCL_RU) COCL_RETURN_PTX(T, ARITY, name ".rp" types, out, in) \
    if (mode == COCL_RD) COCL_RETURN_PTX(T, ARITY, name ".rm" types, out, in)

// Picks the form of a float instruction that the parameter `flush` asks for.
#define COCL_RETURN_APPROXIMATE_PTX(ARITY, name)                                \
    if (flush) COCL_RETURN_PTX(float, ARITY, name ".approx.ftz.f32", "=f", "f") \
    COCL_RETURN_PTX(float, ARITY, name ".approx.f32", "=f", "f")
