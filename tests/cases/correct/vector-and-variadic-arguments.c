// Stack and heap blocks take eight vector arguments of the widest kind the processor has, long doubles and variadic doubles.
// expect: clean
// flags: -march=native
#include <Block.h>
#include <stdarg.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));
typedef vec (^mix_t)(vec, vec, vec, vec, vec, vec, vec, vec);
typedef long double (^sum_t)(long double start, int count, ...);

static NOINLINE void print_mix(mix_t mix) {
    vec v;
    for (int lane = 0; lane < LANES; lane++) v[lane] = lane + 1;
    v = mix(v, v * 2, v * 3, v * 4, v * 5, v * 6, v * 7, v * 8);
    for (int lane = 0; lane < LANES; lane++) printf("%g\n", v[lane]);
}

static NOINLINE void print_sum(sum_t sum) { printf("%Lg\n", sum(0.5L, 9, 1., 2., 3., 4., 5., 6., 7., 8., 9.)); }

int main(int argc, char **argv) {
    double gain = argc * 1.5;
    mix_t mix = ^(vec a, vec b, vec c, vec d, vec e, vec f, vec g, vec h) { return (a + b * c + d * e + f * g + h) * gain; };
    sum_t sum = ^(long double start, int count, ...) {
        va_list values;
        va_start(values, count);
        while (count--) start += va_arg(values, double) * gain;
        va_end(values);
        return start;
    };
    print_mix(mix);
    print_sum(sum);
    mix = Block_copy(mix);
    sum = Block_copy(sum);
    print_mix(mix);
    print_sum(sum);
    Block_release(mix);
    Block_release(sum);
    return 0;
}
