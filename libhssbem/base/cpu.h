/* Choosing among the copies of a vector source, which is compiled once for each instruction set.
 *
 * Such a source defines a table of functions as HSB_THIS_TARGET(name). Its header declares all copies with
 * HSB_DECLARE_TARGETS(type, name), and HSB_FOR_TARGET(name, target) is a pointer to one of them. */
#ifndef HSB_BASE_CPU_H
#define HSB_BASE_CPU_H

/* The targets are in rising order: a machine that runs one runs those before it. */
#if defined(__x86_64__)
typedef enum cpu_target { CPU_PLAIN, CPU_AVX2, CPU_AVX512 } cpu_target;
#define HSB_DECLARE_TARGETS(type, name) extern const type name##_plain, name##_avx2, name##_avx512
#define HSB_FOR_TARGET(name, target)                                                                                   \
    ((target) == CPU_AVX512 ? &name##_avx512 : (target) == CPU_AVX2 ? &name##_avx2 : &name##_plain)
#elif defined(__aarch64__)
typedef enum cpu_target { CPU_PLAIN, CPU_NEON } cpu_target;
#define HSB_DECLARE_TARGETS(type, name) extern const type name##_plain, name##_neon
#define HSB_FOR_TARGET(name, target) ((target) == CPU_NEON ? &name##_neon : &name##_plain)
#else
typedef enum cpu_target { CPU_PLAIN } cpu_target;
#define HSB_DECLARE_TARGETS(type, name) extern const type name##_plain
#define HSB_FOR_TARGET(name, target) ((void)(target), &name##_plain)
#endif

/* Returns the best target that this machine runs, or a lesser one that HSSBEM_KERNELS names. Ask once, not in a
 * frame. */
cpu_target hsb_cpu_target(void);

const char *hsb_cpu_target_name(cpu_target target);

#endif
